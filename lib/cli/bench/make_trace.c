// SPDX-License-Identifier: MIT
/*
 * The trace that is decoded when none is given. Its order is random, so as to be hard to predict.
 */
#include <stdlib.h>

#include "bench.h"

#define TRACE_BYTES	 (256 << 10)
#define MAX_PACKET_BYTES 8
#define SLOTS		 8

struct packet {
	uint64_t bits;
	uint8_t nibbles;
	uint8_t slot_shift; /* 0 if it names no slot */
};

struct dialect {
	struct packet header, start, end;
	struct packet others[16]; /* drawn evenly */
};

#define RDNA_PACKETS(instruction_slot)                                                      \
	{ 0x0b, 3, 7 }, { 0x0b, 3, 7 }, { 0x03, 3, 7 }, /* vector instructions */           \
		{ 0x02, 5, instruction_slot },                                              \
		{ 0x02, 5, instruction_slot }, /* scalar instructions */                    \
		{ 0x1d, 3, 7 },		       /* a wait */                                 \
		{ 0x9e, 2, 0 }, { 0x9e, 2, 0 }, { 0x5e, 2, 0 },                             \
		{ 0x9f, 2, 0 },					      /* units executing */ \
		{ 0x38, 2, 0 }, { 0x78, 2, 0 }, { 0x1051, 6, 0 },     /* time passing */    \
		{ 0x114, 6, 0 },				      /* waves ready */     \
		{ 0x1234000c8009, 16, 0 }, { 0x5678c3420009, 16, 0 }, /* register writes */

static const struct dialect dialects[] = {
	[9] = {
		.header = { 0x0010, 4, 0 },
		.start = { 0x10000013, 8, 10 },
		.end = { 0x0016, 4, 10 },
		.others = {
			{ 0x281a, 4, 5 }, { 0x280a, 4, 5 }, { 0x280a, 4, 5 }, { 0x080a, 4, 5 },
			{ 0x301a, 4, 5 }, { 0x100a, 4, 5 }, /* instructions */
			{ 0x21d, 8, 0 }, { 0x21d, 8, 0 }, { 0x81d, 8, 0 }, { 0x10d, 8, 0 },
			{ 0x30d, 8, 0 }, { 0x20d, 8, 0 }, /* issues */
			{ 0x0100, 4, 0 }, { 0x0ff0, 4, 0 }, /* time passing */
			{ 0x12341805, 12, 0 }, { 0x5678c3420002, 16, 0 }, /* register writes */
		},
	},
	[11] = { { 0x191, 16, 0 }, { 0x2c, 8, 13 }, { 0x35, 5, 15 }, { RDNA_PACKETS(8) } },
	[12] = { { 0x211, 16, 0 }, { 0x2c, 8, 15 }, { 0x35, 5, 15 }, { RDNA_PACKETS(7) } },
};

static void put(uint8_t *data, size_t *at, const struct packet *packet, uint64_t slot)
{
	uint64_t bits = packet->bits | (packet->slot_shift ? slot << packet->slot_shift : 0);

	for (unsigned int i = 0; i < packet->nibbles; i++, ++*at, bits >>= 4)
		data[*at / 2] |= (bits & 0xf) << (*at % 2 * 4);
}

int bench_make_trace(uint32_t major, struct bench_trace *trace, uint64_t *waves)
{
	const struct dialect *dialect = &dialects[major];
	unsigned short seed[3] = { 1, 2, 3 };
	bool is_running[SLOTS] = { false };
	size_t at = 0;

	trace->size = TRACE_BYTES;
	trace->data = calloc(1, TRACE_BYTES);
	if (!trace->data)
		return cli_fail("out of memory");
	*waves = 0;
	put(trace->data, &at, &dialect->header, 0);
	while (at / 2 + MAX_PACKET_BYTES < TRACE_BYTES) {
		unsigned long slot = nrand48(seed) % SLOTS, draw = nrand48(seed) % 1024;
		const struct packet *packet = &dialect->others[draw % ARRAY_SIZE(dialect->others)];

		if (!is_running[slot] || draw < ARRAY_SIZE(dialect->others)) {
			packet = is_running[slot] ? &dialect->end : &dialect->start;
			*waves += is_running[slot];
			is_running[slot] = !is_running[slot];
		}
		put(trace->data, &at, packet, slot);
	}
	return EXIT_DONE;
}
