// SPDX-License-Identifier: MIT
/* Writes the fuzzers' seeds into the current folder. */
#include <stdio.h>
#include <stdlib.h>

#include "core/bytes.h"
#include "samples.h"

static void save(const char *name, const void *data, size_t bytes)
{
	FILE *file = fopen(name, "w");

	if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file)) {
		perror(name);
		exit(1);
	}
}

/* As rpc.fuzz.c takes it: the status ring's header, and its first record. */
static void save_record(const char *name, uint32_t function, const void *body, size_t bytes)
{
	static struct fake_gsp gsp;
	uint8_t seed[1024];

	memset(&gsp, 0, sizeof(gsp));
	fake_gsp_start(&gsp);
	fake_gsp_send(&gsp, function, 0, body, bytes);
	memcpy(seed, gsp.memory + GSP_QUEUE_BYTES, 32);
	memcpy(seed + 32, gsp.memory + STATUS_ELEMENTS, GSP_RECORD_HEAD_BYTES + bytes);
	save(name, seed, 32 + GSP_RECORD_HEAD_BYTES + bytes);
}

int main(void)
{
	static struct sample sample;
	uint32_t words[80] = { 31, 1, 2, 0x74786574 };

	sample_vbios(&sample, 0);
	save("plain.rom", sample.data, sample.bytes);
	sample_vbios(&sample, 3);
	save("header.rom", sample.data, sample.bytes);
	sample_booter(&sample);
	save("booter.bin", sample.data, sample.bytes);
	sample_bootloader(&sample);
	save("bootloader.bin", sample.data, sample.bytes);
	sample_image(&sample, GSP_RELEASE);
	save("gsp.bin", sample.data, sample.bytes);
	sample_fmc(&sample);
	save("fmc.bin", sample.data, sample.bytes);

	save_record("log.rpc", GSP_EVENT_OS_ERROR_LOG, words, 272);
	save_record("journal.rpc", GSP_EVENT_POST_NOCAT_RECORD, words, 180);
	save_record("fault.rpc", GSP_EVENT_RC_TRIGGERED, words, 48);
	save_record("reply.rpc", GSP_RM_CONTROL, words, 40);
	save_record("sequence.rpc", GSP_EVENT_RUN_CPU_SEQUENCER, words, sample_sequence(words));
	return 0;
}
