// SPDX-License-Identifier: MIT
/*
 * The entry is from amdgpu_ih_decode_iv_helper(), the ids from soc15_ih_clientid.h and ivsrcid/,
 * and a wave's report from kfd_int_process_v{9,11}.c.
 */
#include <inttypes.h>
#include <stdio.h>

#include "amd/formats/ih.h"
#include "core/util.h"

#define CLIENT(id)     (1u << (id))
#define CLIENT_GFX     CLIENT(0x0a)
#define CLIENT_VMC     CLIENT(0x12)
#define CLIENT_CP      CLIENT(0x14)
#define CLIENT_UTCL2   CLIENT(0x1b)
#define CLIENTS_SE     (0xfu * CLIENT(0x0a))
#define CLIENTS_SDMA_4 (CLIENT(0x08) | CLIENT(0x09) | CLIENT(0x01) | CLIENT(0x04))

#define SOURCE_FAULT 0
#define SOURCE_WAVE  239

#define WORD_DATA      4
#define ACCESS_EXECUTE 0x10
#define ACCESS_WRITE   0x20

#define WAVE_ENCODING_ERROR 2

struct error_source {
	uint8_t id;
	const char *text;
};

struct ih_format {
	uint32_t fault_clients, cp_clients, wave_clients, sdma_clients;
	const struct error_source *sdma_errors;
	/* Where a wave's report has its encoding and its type of error, as bits of the data. */
	unsigned int encoding_bit, error_bit;
};

static const struct error_source cp_errors[] = {
	{ 180, "a packet sets reserved bits" },
	{ 183, "a packet is malformed" },
	{ 184, "a packet writes a privileged register" },
	{ 185, "a packet is privileged" },
	{ 195, "the command processor had a protection fault" },
	{ 197, "the command processor had an ECC error" },
	{ 201, "the command processor had an uncorrectable error" },
	{ 0 },
};

static const struct error_source sdma4_errors[] = {
	{ 220, "a copy engine had an ECC error" },
	{ 242, "a copy engine was given an address that is not canonical" },
	{ 244, "a copy engine's doorbell was rung with a wrong value" },
	{ 247, "a copy engine was asked to write a register" },
	{ 0 },
};

static const struct error_source sdma6_errors[] = {
	{ 50, "a copy engine was asked to write a register" },
	{ 54, "a copy engine's doorbell was rung with a wrong value" },
	{ 61, "a copy engine was given an address that is not canonical" },
	{ 62, "a copy engine had an ECC error" },
	{ 0 },
};

const struct ih_format ih_gfx9 = {
	.fault_clients = CLIENT_UTCL2,
	.cp_clients = CLIENT_CP,
	.wave_clients = CLIENTS_SE,
	.sdma_clients = CLIENTS_SDMA_4,
	.sdma_errors = sdma4_errors,
	.encoding_bit = 26,
	.error_bit = 36,
};

const struct ih_format ih_gfx11 = {
	.fault_clients = CLIENT_GFX | CLIENT_UTCL2,
	.cp_clients = CLIENT_CP | CLIENT_GFX,
	.wave_clients = CLIENT_CP | CLIENT_GFX,
	.sdma_clients = CLIENT_GFX,
	.sdma_errors = sdma6_errors,
	.encoding_bit = 38,
	.error_bit = 21,
};

static const char *find_error(const struct error_source *sources, uint8_t id)
{
	while (sources->text && sources->id != id)
		sources++;
	return sources->text;
}

static const char *wave_error(const struct ih_format *format, uint64_t data)
{
	static const char *const errors[] = {
		"a wave met an uncorrectable error",
		"a wave ran an illegal instruction",
		"a wave had a memory violation",
		"a wave read poisoned data",
	};
	unsigned int type = data >> format->error_bit & 0xf;

	if ((data >> format->encoding_bit & 3) != WAVE_ENCODING_ERROR)
		return NULL;
	return type < ARRAY_SIZE(errors) ? errors[type] : "a wave had an error";
}

static void word_fault(uint64_t data, char *text)
{
	uint32_t access = data >> 32;

	snprintf(text, IH_TEXT_MAX, "page fault %s address 0x%" PRIx64,
		 access & ACCESS_WRITE	 ? "writing" :
		 access & ACCESS_EXECUTE ? "fetching code from" :
					   "reading",
		 (data & ((UINT64_C(1) << 36) - 1)) << 12);
}

enum ih_event ih_decode(const struct ih_format *format, const uint32_t entry[IH_ENTRY_WORDS],
			char text[IH_TEXT_MAX])
{
	uint64_t data = entry[WORD_DATA] | (uint64_t)entry[WORD_DATA + 1] << 32;
	uint8_t client_id = entry[0], source = entry[0] >> 8;
	uint32_t client = client_id < 32 ? CLIENT(client_id) : 0;
	const char *error = NULL;

	text[0] = '\0';
	if (source == SOURCE_FAULT && (client & (format->fault_clients | CLIENT_VMC))) {
		word_fault(data, text);
		return client == CLIENT_VMC ? IH_MEMORY_HUB_FAULT : IH_GFX_HUB_FAULT;
	}
	if (source == SOURCE_WAVE && (client & format->wave_clients))
		error = wave_error(format, data);
	if (!error && (client & format->cp_clients))
		error = find_error(cp_errors, source);
	if (!error && (client & format->sdma_clients))
		error = find_error(format->sdma_errors, source);
	if (!error)
		return IH_HARMLESS;
	snprintf(text, IH_TEXT_MAX, "%s (interrupt %u of client 0x%x, data 0x%" PRIx64 ")", error,
		 source, client_id, data);
	return IH_ERROR;
}

void ih_explain_fault(uint32_t status, bool is_gfx_hub, char text[IH_TEXT_MAX])
{
	/* gfxhub_client_ids[], as far as the generations agree */
	static const char *const clients[] = {
		[4] = "the command fetcher", [5] = "the command processor",
		[8] = "a vector access",     [9] = "an instruction fetch",
		[10] = "a scalar access",    [13] = "copy engine 0",
		[14] = "copy engine 1",
	};
	enum {
		PERMISSION_VALID = 0x10,
		PERMISSION_OTHERS = 0xe0,
		MAPPING_ERROR = 0x100
	};
	uint32_t id = status >> 9 & 0x1ff;
	const char *client = is_gfx_hub && id < ARRAY_SIZE(clients) ? clients[id] : NULL;
	bool is_denied =
		(status & PERMISSION_OTHERS) && !(status & (PERMISSION_VALID | MAPPING_ERROR));

	snprintf(text, IH_TEXT_MAX, "%s%s%s (%s hub status 0x%08x)",
		 is_denied ? "the page forbids it" : "nothing is mapped there",
		 client ? ", for " : "", client ?: "", is_gfx_hub ? "graphics" : "memory", status);
}
