// SPDX-License-Identifier: MIT
/* A falcon's boot ROM. Where the real one checks a signature, this compares with the original. */
#include "boot.h"

#define RSA3K 1

static const uint8_t *fetch(const struct nv_falcon *falcon, uint32_t address)
{
	for (size_t i = 0; i < SIM_COUNT(falcon->blocks); i++) {
		const struct nv_code_block *block = &falcon->blocks[i];

		if (block->loaded && block->secure && block->address == address)
			return falcon->imem + i * NV_FALCON_BLOCK;
	}
	return NULL;
}

/* How much of its code is in place, in whole blocks. */
static size_t code_in_place(const struct nv_falcon *falcon, const struct nv_ucode *ucode)
{
	size_t done;

	for (done = 0; done + NV_FALCON_BLOCK <= ucode->code.size; done += NV_FALCON_BLOCK) {
		const uint8_t *block = fetch(falcon, ucode->entry + done);

		if (!block || memcmp(block, ucode->code.data + done, NV_FALCON_BLOCK) != 0)
			return done;
	}
	return ucode->code.size;
}

static const struct nv_ucode *identify(const struct nv_falcon *falcon,
				       const struct nv_ucode *ucodes, unsigned int count)
{
	const struct nv_ucode *nearest = ucodes;
	size_t most = 0;

	for (unsigned int i = 0; i < count; i++) {
		const size_t done = code_in_place(falcon, &ucodes[i]);

		if (done == ucodes[i].code.size)
			return &ucodes[i];
		if (done > most) {
			most = done;
			nearest = &ucodes[i];
		}
	}
	nv_complain(falcon->gpu, "the %s falcon's secure code at %#zx is not that of %s",
		    falcon->name, nearest->entry + most, nearest->name);
	return NULL;
}

static bool is_patched(const struct nv_ucode *ucode, uint32_t at)
{
	for (size_t i = 0; i < SIM_COUNT(ucode->inputs); i++)
		if (at - ucode->inputs[i].offset < ucode->inputs[i].size)
			return true;
	return at - ucode->signature_at < NV_SIGNATURE_SIZE;
}

static bool data_is_in_place(const struct nv_falcon *falcon, const struct nv_ucode *ucode)
{
	for (uint32_t at = 0; at < ucode->data.size; at++)
		if (falcon->dmem[at] != ucode->data.data[at] && !is_patched(ucode, at))
			return nv_refuse(falcon->gpu, "the data of %s differs at %#x", ucode->name,
					 at);
	return true;
}

static bool is_described(const struct nv_falcon *falcon, const struct nv_ucode *ucode)
{
	const struct nv_core *core = &falcon->core;
	const struct {
		const char *name;
		uint32_t is, wanted;
	} registers[] = {
		{ "BOOTVEC", core->entry, ucode->entry },
		{ "MOD_SEL", core->algorithm, RSA3K },
		{ "BROM_CURR_UCODE_ID", core->ucode_id, ucode->id },
		{ "BROM_ENGIDMASK", core->engine_mask, ucode->engine_mask },
		{ "BROM_PARAADDR", core->signature_at, ucode->signature_at },
	};

	for (size_t i = 0; i < SIM_COUNT(registers); i++)
		if (registers[i].is != registers[i].wanted)
			return nv_refuse(falcon->gpu, "%s is %#x, and %s needs %#x",
					 registers[i].name, registers[i].is, ucode->name,
					 registers[i].wanted);
	return true;
}

static bool has_signature(const struct nv_falcon *falcon, const struct nv_ucode *ucode,
			  unsigned int index)
{
	return !memcmp(falcon->dmem + ucode->signature_at,
		       ucode->signatures + (size_t)index * NV_SIGNATURE_SIZE, NV_SIGNATURE_SIZE);
}

static bool is_signed(const struct nv_falcon *falcon, const struct nv_ucode *ucode)
{
	char text[128];

	if (has_signature(falcon, ucode, ucode->wanted))
		return true;
	snprintf(text, sizeof(text), "%s lacks signature %u of %u, which the fuses ask for",
		 ucode->name, ucode->wanted, ucode->signature_count);
	return has_signature(falcon, ucode, ucode->newest) ? nv_shortcut(falcon->gpu, text) :
							     nv_refuse(falcon->gpu, "%s", text);
}

nv_program *nv_authenticate(struct nv_falcon *falcon)
{
	struct nv_gpu *gpu = falcon->gpu;
	const struct nv_ucode *ucode = NULL;

	if (falcon == gpu->gsp_falcon)
		ucode = identify(falcon, &gpu->bench->fwsec, 1);
	else if (nv_firmware(gpu))
		ucode = identify(falcon, gpu->bench->firmware.sec2,
				 gpu->bench->firmware.sec2_count);
	if (!ucode || !data_is_in_place(falcon, ucode) || !is_described(falcon, ucode) ||
	    !is_signed(falcon, ucode))
		return NULL;
	nv_trace(gpu, "start %s", ucode->name);
	return ucode->program;
}
