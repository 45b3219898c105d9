// SPDX-License-Identifier: MIT
/* From a cold card to a running GSP and back, as in NVIDIA's kernel_gsp_{tu102,gh100}.c */
#include "driver.h"

#define WPR2_HIGH 0x1fa828
#define HEAP_SIZE (136 * MIB)
#define FSP	  0x8f2000

static void set_flush_page(void)
{
	const uint64_t page = wrong("flush-page") ? 0 : take(PAGE).address;

	REG(card->has_fsp ? 0x8a1d5c : 0x100c40) = page >> (card->has_fsp ? 32 : 40);
	REG(card->has_fsp ? 0x8a1d58 : 0x100c10) = page >> (card->has_fsp ? 0 : 8);
}

static void make_regions(void)
{
	static const char *const names[] = { "LOGINIT", "LOGINTR", "LOGRM", "RMARGS" };

	card->libos = take(PAGE);
	for (size_t i = 0; i < COUNT(names); i++) {
		const struct memory memory = take(PAGE);
		uint8_t *region = card->libos.bytes + 32 * i;
		uint64_t name = 0;

		for (const char *letter = names[i]; *letter; letter++)
			name = name << 8 | *letter;
		nv_put64(region, 0, wrong("region-name") ? __builtin_bswap64(name) : name);
		nv_put64(region, 8, memory.address);
		nv_put64(region, 16, PAGE);
		region[24] = region[25] = 1;
		if (i == COUNT(names) - 1)
			make_queues(memory.bytes);
	}
}

static void lay_out(uint64_t *meta)
{
	const uint64_t workspace = card->vram_size - MIB;

	card->frts = workspace - MIB;
	meta[22] = card->vram_size;
	meta[23] = workspace;
	meta[24] = MIB;
	meta[21] = workspace;
	meta[19] = card->frts - (wrong("frts-offset") ? MIB : 0);
	meta[18] = (card->frts - meta[5]) & -PAGE;
	meta[17] = (meta[18] - meta[3]) & -0x10000ull;
	meta[15] = ((meta[17] - meta[16]) & -MIB) + (wrong("overlap") ? MIB : 0);
	meta[14] = meta[15] - MIB;
	meta[11] = meta[12] = meta[14] - meta[13];
}

static void make_meta(void)
{
	const uint8_t *file = read_firmware("bootloader").bytes,
		      *header = file + nv_get32(file, 12);
	const char *family = wrong("family") ? ".fwsignature_ad10x" : card->family;
	const struct file signature = section(read_firmware("gsp"), family);
	uint64_t *meta;

	card->meta = take(PAGE);
	meta = (uint64_t *)card->meta.bytes;
	meta[0] = 0xdc3aae21371a60b3;
	meta[1] = 1;
	meta[2] = card->image_list;
	meta[3] = card->image.size;
	meta[4] = copy_of(file + (wrong("bootloader") ? 0 : nv_get32(file, 16)), nv_get32(file, 20))
			  .address;
	meta[5] = nv_get32(file, 20);
	meta[6] = nv_get32(header, 48);
	meta[7] = nv_get32(header, 40);
	meta[8] = nv_get32(header, 32);
	meta[9] = copy_of(signature.bytes, signature.size).address;
	meta[10] = signature.size;
	meta[13] = card->has_fsp ? 0x220000 : MIB;
	meta[16] = wrong("small-heap") ? 64 * MIB : wrong("huge-heap") ? 270 * MIB : HEAP_SIZE;
	meta[20] = MIB;
	card->image_copy[card->image.size - 1] =
		card->image.bytes[card->image.size - 1] ^ wrong("image");
	if (!card->has_fsp) {
		lay_out(meta);
		return;
	}
	meta[24] = 0x20000;
	nv_put32(meta, 244, 0x1820000);
}

static void boot_by_booter(void)
{
	if (!wrong("no-frts"))
		run_fwsec(true);
	reset_falcon(GSP, true);
	if (!wrong("no-arguments"))
		give_arguments();
	run_booter("booter_load", card->meta.address);
}

static void put_section(uint8_t *to, const char *name)
{
	const struct file part = section(read_firmware("fmc"), name);

	memcpy(to, part.bytes, part.size);
}

static void make_chain(uint8_t *chain)
{
	const struct file image = section(read_firmware("fmc"), "image");
	const struct memory arguments = take(PAGE), fmc = copy_of(image.bytes, image.size);

	nv_put32(arguments.bytes, 8, 1);
	nv_put32(arguments.bytes, 12, 256);
	nv_put64(arguments.bytes, 16, card->meta.address);
	arguments.bytes[36] = !wrong("not-rm");
	nv_put32(arguments.bytes, 40, 1);
	nv_put64(arguments.bytes, 48, card->libos.address);
	fmc.bytes[image.size - 1] ^= wrong("fmc");

	nv_put16(chain, 0, wrong("chain-version") ? 1 : 2);
	nv_put16(chain, 2, 860);
	nv_put64(chain, 4, fmc.address);
	nv_put64(chain, 24, wrong("no-room") ? 2 * MIB : 28 * MIB);
	nv_put32(chain, 32, MIB);
	put_section(chain + 36, "hash");
	put_section(chain + (wrong("swapped-key") ? 468 : 84), "publickey");
	put_section(chain + (wrong("swapped-key") ? 84 : 468), "signature");
	nv_put64(chain, 852, arguments.address);
}

static void boot_by_fsp(void)
{
	uint32_t packet[2 + 860 / 4] = { 0xc0000000,
					 wrong("packet-header") ? 0x14000000 : 0x1410de7e };
	uint32_t result = 0;

	make_chain((uint8_t *)&packet[2]);
	REG(FSP + 0xac0) = 1 << 24;
	for (size_t i = 0; i < COUNT(packet); i++)
		REG(FSP + 0xac4) = packet[i];
	if (wrong("head-first"))
		REG(FSP + 0xc00) = 0;
	REG(FSP + 0xc04) = sizeof(packet) - 4;
	REG(FSP + 0xc00) = 0;
	await(FSP + 0xc84, UINT32_MAX, 16, "the FSP");
	REG(FSP + 0xac0) = 1 << 25;
	for (int i = 0; i < 5 && !wrong("unread-answer"); i++)
		result = REG(FSP + 0xac4);
	REG(FSP + 0xc84) = REG(FSP + 0xc80);
	require(!result, "the FSP");
	while (REG(GSP + 0xf4) >> 8 == 0xbadf41)
		keep_waiting("the FMC");
	while (REG(GSP + 0x40) == packet[2 + 852 / 4])
		keep_waiting("the FMC");
	require(!REG(GSP + 0x40) && !(REG(GSP + 0xf4) & 1 << 13), "the FMC");
}

void boot(void)
{
	uint8_t info[1656] = { 0 };

	if (!wrong("gfw"))
		await(card->has_fsp ? 0xad00bc : 0x118234, 0xff, 0xff, "the card's own boot");
	card->vram_size = REG(0x1183a4) * MIB;
	set_flush_page();
	make_regions();
	make_meta();
	send_early_messages();
	if (card->has_fsp)
		boot_by_fsp();
	else
		boot_by_booter();
	require(REG(GSP + 0x1388) & 0x80, "the RISC-V");
	require(!receive(0x1001, NULL, 0), "GSP_INIT_DONE");
	if (!wrong("bar1"))
		REG(card->has_fsp && !wrong("old-bar1") ? 0xb80f60 : 0x1704) = 0;
	call_gsp(65, info, sizeof(info));
	card->reserved = nv_get64(info, 360) + 1;
}

void unload(void)
{
	if (!wrong("no-unload"))
		call_gsp(47, (uint8_t[8]){ 0 }, 8);
	if (!wrong("no-unload") && !wrong("no-suspend"))
		await(GSP + 0x40, UINT32_MAX, 0x80000000, "the GSP's suspend");
	if (card->has_fsp) {
		await(GSP + 0x1388, 0x10, 0x10, "the GSP's halt");
	} else {
		if (wrong("no-sb"))
			reset_falcon(GSP, false);
		else
			run_fwsec(false);
		run_booter("booter_unload", wrong("unload-argument") ? 0 : 0xff000000ff);
	}
	require(!REG(WPR2_HIGH), "WPR2");
}
