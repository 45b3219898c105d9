// SPDX-License-Identifier: MIT
/*
 * How GA10x and AD10x start the GSP: FWSEC, from the VBIOS, raises WPR2, and the booter, on SEC2,
 * checks the firmware and copies it there. From NVIDIA's kernel_gsp_tu102.c,
 * kernel_gsp_frts_tu102.c, kernel_gsp_booter_tu102.c and kern_gpu_tu102.c.
 */
#include <inttypes.h>
#include <string.h>

#include "nv/pci/pci.h"

#define FRTS_ERROR_SCRATCH NV_PBUS_VBIOS_SCRATCH(0x0e) /* in the high half */
#define SB_ERROR_SCRATCH   NV_PBUS_VBIOS_SCRATCH(0x15) /* in the low half */
#define UNLOAD_FOR_GOOD	   UINT64_C(0xff000000ff)

static int read_booter(struct nv_pci *pci, enum nv_file file, const char *stem,
		       struct falcon_job *job)
{
	struct gsp_blob blob;

	return nv_firmware_read(pci, file, stem, &blob) ?:
		       nv_firmware_blame(pci, file, gsp_booter_parse(blob, &job->program));
}

static int read_firmware(struct nv_pci *pci)
{
	return read_booter(pci, NV_FILE_LOAD, "booter_load", &pci->firmware.load_job) ?:
		       read_booter(pci, NV_FILE_UNLOAD, "booter_unload", &pci->firmware.unload_job);
}

/* The progress cannot be read until FWSEC has lowered its protection. */
static int await_progress(struct nv_pci *pci)
{
	return nv_wait(pci, NV_PGC6_AON_SECURE_SCRATCH_GROUP_05_PRIV_LEVEL_MASK, READ_PROTECTION_LEVEL0, READ_PROTECTION_LEVEL0, FIRMWARE_TIMEOUT_NS) ?:
		       nv_wait(pci, NV_PGC6_AON_SECURE_SCRATCH_GROUP_05_0_GFW_BOOT, 0xff,
			       GFW_BOOT_COMPLETED, FIRMWARE_TIMEOUT_NS);
}

static int await_card(struct nv_pci *pci)
{
	return falcon_await_halt(pci, FALCON_GSP) ?: await_progress(pci);
}

/* kbifPreOsGlobalErotGrantRequest_AD102() */
static int borrow_flash(struct nv_pci *pci)
{
	uint32_t grant;
	int err = nv_read_checked(pci, NV_PBUS_SW_GLOBAL_EROT_GRANT, &grant);

	if (err || !(grant & EROT_VALID) || grant & EROT_ALLOW)
		return err;
	nv_write(pci, NV_PBUS_SW_GLOBAL_EROT_GRANT, grant | EROT_REQUEST);
	return nv_wait(pci, NV_PBUS_SW_GLOBAL_EROT_GRANT, EROT_ALLOW, EROT_ALLOW,
		       HARDWARE_TIMEOUT_NS);
}

static uint32_t read_rom(void *pci, uint32_t offset)
{
	return nv_read(pci, NV_PROM_DATA + offset);
}

static int read_fuse_version(struct nv_pci *pci, uint32_t first_fuse,
			     const struct falcon_program *program, uint32_t *version)
{
	uint32_t fuse;
	int err = nv_read_named(pci, "NV_FUSE_OPT_FPF_UCODE_VERSION",
				first_fuse + 4 * (program->ucode_id - 1), &fuse);

	*version = falcon_fuse_version(fuse);
	return err;
}

static uint8_t *data_of(const struct falcon_job *job)
{
	return (uint8_t *)job->memory.host + job->program.data.offset;
}

static int share_signed(struct nv_pci *pci, struct falcon_job *job, const uint8_t *signature)
{
	const struct falcon_program *program = &job->program;
	int err = nv_share(pci, program->image.data, program->image.bytes, &job->memory);

	if (!err)
		memcpy(data_of(job) + program->signature_offset, signature, FALCON_SIGNATURE_BYTES);
	return err;
}

static int prepare_booter(struct nv_pci *pci, enum nv_file file, struct falcon_job *job)
{
	const uint8_t *signature;
	uint32_t version;
	int err = read_fuse_version(pci, NV_FUSE_OPT_FPF_SEC2_UCODE1_VERSION, &job->program,
				    &version);

	err = err   ?:
		      nv_firmware_blame(pci, file,
					gsp_booter_signature(&job->program, version, &signature));
	return err ?: share_signed(pci, job, signature);
}

static int prepare_fwsec(struct nv_pci *pci)
{
	const struct vbios_rom rom = { read_rom, pci };
	struct fwsec *fwsec = &pci->firmware.fwsec;
	int err = pci->generation->may_have_erot ? borrow_flash(pci) : 0;
	const uint8_t *signature;
	uint32_t version;

	if (err)
		return err;
	err = vbios_read_fwsec(&rom, fwsec);
	if (err)
		return nv_check_answers(pci) ?: err;
	pci->firmware.fwsec_job.program = fwsec->program;
	err = read_fuse_version(pci, NV_FUSE_OPT_FPF_GSP_UCODE1_VERSION, &fwsec->program, &version);
	err = err ?: fwsec_signature(fwsec, version, &signature);
	return err ?: share_signed(pci, &pci->firmware.fwsec_job, signature);
}

static int find_vga_workspace(struct nv_pci *pci, uint64_t *offset)
{
	uint32_t display, base = 0;
	int err = nv_read_checked(pci, NV_FUSE_STATUS_OPT_DISPLAY, &display);

	if (!err && !(display & BIT(0)))
		base = nv_read(pci, NV_PDISP_VGA_WORKSPACE_BASE);
	/* One that is valid at the very start of VRAM is moved like any other low one. */
	*offset = base & VGA_WORKSPACE_VALID ? MAX((uint64_t)(base >> 8) << 16, 1) : 0;
	return err;
}

static int prepare(struct nv_pci *pci)
{
	struct nv_firmware *firmware = &pci->firmware;
	const struct gsp_contents contents = { &firmware->image, &firmware->bootloader,
					       pci->vram.bytes };
	int err = prepare_booter(pci, NV_FILE_LOAD, &firmware->load_job);
	uint64_t vga_offset;

	err = err ?: prepare_booter(pci, NV_FILE_UNLOAD, &firmware->unload_job);
	err = err ?: prepare_fwsec(pci);
	err = err ?: find_vga_workspace(pci, &vga_offset);
	return err ?: gsp_wpr_lay_out(&contents, vga_offset, &pci->gsp.meta);
}

static int run_fwsec(struct nv_pci *pci, enum fwsec_command command)
{
	struct falcon_job *job = &pci->firmware.fwsec_job;

	fwsec_set_command(&pci->firmware.fwsec, data_of(job), command, pci->gsp.meta.frts_offset);
	return falcon_run(pci, FALCON_GSP, job, NULL);
}

static int raise_wpr2(void *context)
{
	struct nv_pci *pci = context;
	uint64_t wanted = pci->gsp.meta.frts_offset;
	uint32_t scratch, low, high;
	int err = run_fwsec(pci, FWSEC_FRTS);

	err = err ?: nv_read_named(pci, "NV_PBUS_VBIOS_SCRATCH", FRTS_ERROR_SCRATCH, &scratch);
	if (!err && scratch >> 16)
		return error_set(-EIO, "FWSEC left error %#x in NV_PBUS_VBIOS_SCRATCH (%#x)",
				 scratch >> 16, FRTS_ERROR_SCRATCH);
	err = err ?: nv_read_checked(pci, NV_PFB_PRI_MMU_WPR2_ADDR_HI, &high);
	err = err ?: nv_read_checked(pci, NV_PFB_PRI_MMU_WPR2_ADDR_LO, &low);
	if (!err && (!(high >> WPR2_PAGE_SHIFT) || low >> WPR2_PAGE_SHIFT != wanted >> 12))
		return error_set(-EIO,
				 "FWSEC did not raise WPR2 at %#" PRIx64
				 ": NV_PFB_PRI_MMU_WPR2_ADDR_LO and _HI read %#x and %#x",
				 wanted, low, high);
	return err;
}

static int run_booter(struct nv_pci *pci, const struct falcon_job *job, uint64_t mailbox)
{
	int err = falcon_run(pci, FALCON_SEC2, job, &mailbox);

	if (err || !(uint32_t)mailbox)
		return err;
	return nv_check_answers(pci) ?:
				       error_set(
					       -EIO,
					       "the booter left error %#x in NV_PSEC_FALCON_MAILBOX0 (%#x), and %#x in the next",
					       (uint32_t)mailbox, NV_PSEC + FALCON_MAILBOX0,
					       (uint32_t)(mailbox >> 32));
}

static int load(void *context)
{
	struct nv_pci *pci = context;

	return falcon_ready_riscv(pci) ?:
		       run_booter(pci, &pci->firmware.load_job, bus_address(&pci->gsp.shared_meta));
}

static int restore_vbios(void *context)
{
	struct nv_pci *pci = context;
	int err = run_fwsec(pci, FWSEC_SB) ?: await_progress(pci);
	uint32_t scratch;

	err = err ?: nv_read_named(pci, "NV_PBUS_VBIOS_SCRATCH", SB_ERROR_SCRATCH, &scratch);
	if (!err && scratch & 0xffff)
		return error_set(-EIO, "FWSEC left error %#x in NV_PBUS_VBIOS_SCRATCH (%#x)",
				 scratch & 0xffff, SB_ERROR_SCRATCH);
	return err;
}

static int lower_wpr2(void *context)
{
	struct nv_pci *pci = context;
	uint32_t high;
	int err = nv_read_checked(pci, NV_PFB_PRI_MMU_WPR2_ADDR_HI, &high);

	if (err || !(high >> WPR2_PAGE_SHIFT))
		return err;
	return run_booter(pci, &pci->firmware.unload_job, UNLOAD_FOR_GOOD);
}

static const struct bare_stage start[] = {
	{ "FWSEC", raise_wpr2 },
	{ "booter", load },
};

static const struct bare_stage stop[] = {
	{ "FWSEC", restore_vbios },
	{ "booter", lower_wpr2 },
};

const struct nv_loader nv_booter_loader = {
	.read_firmware = read_firmware,
	.await_card = await_card,
	.prepare = prepare,
	.start = STAGE_LIST(start),
	.stop = STAGE_LIST(stop),
};
