// SPDX-License-Identifier: MIT
/*
 * How GB20x starts the GSP: the FSP checks the FMC and starts it there, and the FMC raises WPR2 and
 * loads the firmware. From NVIDIA's kern_fsp.c, kern_fsp_gh100.c, kern_fsp_gb202.c and
 * kernel_gsp_gh100.c.
 */
#include "core/bytes.h"
#include "nv/pci/pci.h"

#define CHANNEL_BYTES 1024

/* What the GSP's registers read while they answer to the FSP alone. */
#define TARGET_LOCKED	   0xbadf4100
#define TARGET_LOCKED_MASK 0xffffff00

static int read_firmware(struct nv_pci *pci)
{
	struct gsp_blob blob;

	return nv_firmware_read(pci, NV_FILE_LOAD, "fmc", &blob) ?:
		       nv_firmware_blame(pci, NV_FILE_LOAD,
					 gsp_fmc_parse(blob, &pci->firmware.fmc));
}

static int await_card(struct nv_pci *pci)
{
	return nv_wait(pci, NV_THERM_I2CS_SCRATCH, ALL_ONES, FSP_BOOT_COMPLETE,
		       FIRMWARE_TIMEOUT_NS);
}

static int prepare(struct nv_pci *pci)
{
	struct nv_firmware *firmware = &pci->firmware;
	const struct gsp_contents contents = { &firmware->image, &firmware->bootloader,
					       pci->vram.bytes };

	gsp_wpr_ask_for(&contents, &pci->gsp.meta);
	return nv_share(pci, firmware->fmc.image.data, firmware->fmc.image.bytes,
			&firmware->fmc_image);
}

/* A queue's tail follows its head, and is the offset of its last word. Equal, they are empty. */
static uint32_t read_filling(void *pci, uint64_t head_offset)
{
	uint32_t head = nv_read(pci, head_offset), tail = nv_read(pci, head_offset + 4);

	return head == ALL_ONES || tail == ALL_ONES ? ALL_ONES : tail - head;
}

static int await_queue(struct nv_pci *pci, const char *name, uint32_t head, bool is_filled,
		       uint32_t *filling)
{
	const struct bare_wait wait = {
		.name = name,
		.offset = head,
		.mask = ALL_ONES,
		.differs = is_filled,
		.timeout_ns = FIRMWARE_TIMEOUT_NS,
		.read = read_filling,
		.context = pci,
	};

	return bare_wait(&pci->bare, &wait, filling);
}

static int check_port(struct nv_pci *pci, uint32_t bytes)
{
	uint32_t port;
	int err = nv_read_checked(pci, NV_PFSP_EMEMC, &port);

	if (!err && (port & EMEMC_OFFSET) != bytes)
		return error_set(-EIO, "NV_PFSP_EMEMC (%#x) reads %#x after %u bytes",
				 NV_PFSP_EMEMC, port, bytes);
	return err;
}

static int send_packet(struct nv_pci *pci, const uint8_t *packet, uint32_t bytes)
{
	int err =
		await_queue(pci, "NV_PFSP_QUEUE_TAIL less _HEAD", NV_PFSP_QUEUE_HEAD, false, NULL);

	if (err)
		return err;
	nv_write(pci, NV_PFSP_EMEMC, EMEMC_AINCW);
	for (uint32_t at = 0; at < bytes; at += 4)
		nv_write(pci, NV_PFSP_EMEMD, load_le32(packet + at));
	err = check_port(pci, bytes);
	if (err)
		return err;
	/* The head comes last, since it interrupts the FSP. */
	nv_write(pci, NV_PFSP_QUEUE_TAIL, bytes - 4);
	nv_write(pci, NV_PFSP_QUEUE_HEAD, 0);
	return 0;
}

static int receive_packet(struct nv_pci *pci, uint8_t packet[CHANNEL_BYTES], uint32_t *bytes)
{
	uint32_t filling, head;
	int err =
		await_queue(pci, "NV_PFSP_MSGQ_TAIL less _HEAD", NV_PFSP_MSGQ_HEAD, true, &filling);

	if (err)
		return err;
	/* The FSP may have moved one pointer and then the other. */
	head = nv_read(pci, NV_PFSP_MSGQ_HEAD);
	filling = nv_read(pci, NV_PFSP_MSGQ_TAIL) - head;
	if (filling % 4 || filling >= CHANNEL_BYTES)
		return error_set(-EPROTO, "NV_PFSP_MSGQ_TAIL is %u bytes past its head", filling);
	*bytes = filling + 4;
	nv_write(pci, NV_PFSP_EMEMC, EMEMC_AINCR);
	for (uint32_t at = 0; at < *bytes; at += 4)
		store_le32(packet + at, nv_read(pci, NV_PFSP_EMEMD));
	err = check_port(pci, *bytes);
	nv_write(pci, NV_PFSP_MSGQ_TAIL, head);
	nv_write(pci, NV_PFSP_MSGQ_HEAD, head);
	return err;
}

static int send_chain_of_trust(void *context)
{
	struct nv_pci *pci = context;
	struct nv_firmware *firmware = &pci->firmware;
	const struct gsp_fmc_arguments arguments = gsp_fmc_arguments(
		bus_address(&pci->gsp.shared_meta), bus_address(&pci->gsp.regions));
	int err = nv_share(pci, &arguments, sizeof(arguments), &firmware->fmc_arguments);
	uint8_t packet[CHANNEL_BYTES];
	uint32_t bytes;

	if (err)
		return err;
	fsp_request_write(packet, &firmware->fmc, bus_address(&firmware->fmc_image),
			  bus_address(&firmware->fmc_arguments));
	err = send_packet(pci, packet, FSP_REQUEST_BYTES) ?: receive_packet(pci, packet, &bytes);
	return err ?: fsp_reply_check(packet, bytes);
}

static uint32_t read_target_lock(void *pci, uint64_t offset)
{
	return nv_read(pci, offset) ?: TARGET_LOCKED;
}

/* The mailboxes hold the FMC's arguments until it has read them, and then 0 or its error. */
static uint32_t read_lockdown(void *context, uint64_t offset)
{
	struct nv_pci *pci = context;
	uint64_t arguments = bus_address(&pci->firmware.fmc_arguments);
	uint32_t mailbox = nv_read(pci, NV_PGSP + FALCON_MAILBOX0);

	if (!mailbox || mailbox == ALL_ONES)
		return nv_read(pci, offset);
	if (mailbox == (uint32_t)arguments &&
	    nv_read(pci, NV_PGSP + FALCON_MAILBOX1) == arguments >> 32)
		return HWCFG2_LOCKDOWN;
	return 0;
}

static int await_fmc(void *context)
{
	struct nv_pci *pci = context;
	const struct bare_wait target = {
		.name = "NV_PGSP_FALCON_HWCFG2",
		.offset = NV_PGSP + FALCON_HWCFG2,
		.mask = TARGET_LOCKED_MASK,
		.value = TARGET_LOCKED,
		.differs = true,
		.timeout_ns = FIRMWARE_TIMEOUT_NS,
		.read = read_target_lock,
		.context = pci,
	};
	const struct bare_wait lockdown = {
		.name = target.name,
		.offset = target.offset,
		.mask = HWCFG2_LOCKDOWN,
		.timeout_ns = FIRMWARE_TIMEOUT_NS,
		.read = read_lockdown,
		.context = pci,
	};
	int err = bare_wait(&pci->bare, &target, NULL) ?: bare_wait(&pci->bare, &lockdown, NULL);
	uint32_t mailbox;

	err = err   ?:
		      nv_read_named(pci, "NV_PGSP_FALCON_MAILBOX0", NV_PGSP + FALCON_MAILBOX0,
				    &mailbox);
	if (!err && mailbox)
		return error_set(-EIO, "the FMC left error %#x in NV_PGSP_FALCON_MAILBOX0 (%#x)",
				 mailbox, NV_PGSP + FALCON_MAILBOX0);
	return err;
}

/* The FMC lowers WPR2 by itself, before it halts. */
static int await_halt(void *pci)
{
	return falcon_wait(pci, FALCON_GSP, RISCV_CPUCTL, RISCV_HALTED, RISCV_HALTED,
			   FIRMWARE_TIMEOUT_NS);
}

static void explain(struct nv_pci *pci)
{
	error_append("; NV_PFSP_FALCON_COMMON_SCRATCH_GROUP_2 holds");
	for (int i = 0; i < 4; i++)
		error_append(" %#x", nv_read(pci, NV_PFSP_FALCON_COMMON_SCRATCH_GROUP_2(i)));
}

static const struct bare_stage start[] = {
	{ "FSP", send_chain_of_trust },
	{ "FMC", await_fmc },
};

static const struct bare_stage stop[] = {
	{ "FMC", await_halt },
};

const struct nv_loader nv_fsp_loader = {
	.read_firmware = read_firmware,
	.await_card = await_card,
	.prepare = prepare,
	.start = STAGE_LIST(start),
	.stop = STAGE_LIST(stop),
	.explain = explain,
};
