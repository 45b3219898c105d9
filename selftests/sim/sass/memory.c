// SPDX-License-Identifier: MIT
/* Loads, stores and atomics, in constant, local, shared, global and generic memory. */
#include <inttypes.h>

#include "sass/machine.h"

/* In the order of QSPC's field. */
enum space {
	GLOBAL,
	LOCAL,
	SHARED,
	GENERIC
};

enum atomic_operation {
	ADD,
	MIN,
	MAX,
	INC,
	DEC,
	AND,
	OR,
	XOR,
	EXCHANGE,
	COUNT = 16
};
enum atomic_type {
	U32,
	S32,
	U64,
	F32,
	S64 = 5,
	F64,
	NO_TYPE
};

static void *bad_access(struct machine *m, enum sass_result result, const char *space,
			uint64_t address, size_t size, enum sass_access access)
{
	if (!m->result)
		m->fault->address = address;
	fault(m, result, "%s %s of %zu bytes at %s address %#" PRIx64,
	      result == SASS_MISALIGNED_ADDRESS ? "misaligned" : "illegal",
	      access == SASS_WRITE ? "write" : "read", size, space, address);
	return NULL;
}

static void *locate(struct machine *m, enum space space, uint64_t address, size_t size,
		    enum sass_access access)
{
	static const char *const names[] = { "global", "local", "shared" };
	const struct sass_launch *launch = m->launch;
	uint64_t local_start = SASS_WINDOW_BYTES - launch->local_bytes;
	void *where = NULL;

	if (address % size)
		return bad_access(m, SASS_MISALIGNED_ADDRESS, names[space], address, size, access);
	if (space == SHARED && address + size > m->usage.shared_bytes)
		m->usage.shared_bytes = address + size;
	if (space == GLOBAL)
		where = launch->host.translate(launch->host.context, address, size, access);
	else if (space == SHARED && address + size <= launch->shared_bytes)
		where = m->shared + address;
	else if (space == LOCAL && address >= local_start && address < SASS_WINDOW_BYTES)
		where = m->local + (size_t)thread_index(m) * launch->local_bytes +
			(address - local_start);
	return where ?: bad_access(m, SASS_ILLEGAL_ADDRESS, names[space], address, size, access);
}

void *global_memory(struct machine *m, uint64_t address, size_t size, enum sass_access access)
{
	return locate(m, GLOBAL, address, size, access);
}

/* Which window a generic address is in. Makes it an offset in that window. */
static enum space resolve(const struct machine *m, uint64_t *address)
{
	if (*address - m->launch->shared_window < SASS_WINDOW_BYTES) {
		*address -= m->launch->shared_window;
		return SHARED;
	}
	if (*address - m->launch->local_window < SASS_WINDOW_BYTES) {
		*address -= m->launch->local_window;
		return LOCAL;
	}
	return GLOBAL;
}

/* Where an instruction keeps the parts of its address. */
struct addressing {
	unsigned int uniform_at;     /* with bit 91, a uniform register to add... */
	unsigned int descriptor_bit; /* ...unless it only describes a cache policy */
	unsigned int long_bit;	     /* whether the register is then a pair */
};

static uint64_t long_address(struct machine *m, const struct addressing *parts)
{
	uint64_t address = signed_field(m, 40, parts->long_bit == 63 ? 23 : 24);

	if (!bit(m, 91))
		return address + read_register(m, 24, 1 + bit(m, 72));
	if (!bit(m, parts->descriptor_bit))
		address += read_uniform(m, parts->uniform_at, 1 + bit(m, 72));
	return address + read_register(m, 24, 1 + bit(m, parts->long_bit));
}

static uint32_t short_address(struct machine *m, const struct addressing *parts)
{
	static const unsigned int strides[] = { 1, 4, 8, 16 };

	return read_register(m, 24, 1) * strides[field(m, 78, 2)] + signed_field(m, 40, 24) +
	       (bit(m, 91) ? read_uniform(m, parts->uniform_at, 1) : 0);
}

static void *operand(struct machine *m, enum space space, const struct addressing *parts,
		     size_t size, enum sass_access access)
{
	uint64_t address = space == SHARED || space == LOCAL ? short_address(m, parts) :
							       long_address(m, parts);

	if (space == GENERIC)
		space = resolve(m, &address);
	return m->result ? NULL : locate(m, space, address, size, access);
}

/* The host and other queues may be using the same memory, so no access may tear. */
static uint64_t load_bytes(const void *from, size_t size)
{
	switch (size) {
	case 1:
		return __atomic_load_n((const uint8_t *)from, __ATOMIC_ACQUIRE);
	case 2:
		return __atomic_load_n((const uint16_t *)from, __ATOMIC_ACQUIRE);
	case 4:
		return __atomic_load_n((const uint32_t *)from, __ATOMIC_ACQUIRE);
	default:
		return __atomic_load_n((const uint64_t *)from, __ATOMIC_ACQUIRE);
	}
}

static void store_bytes(void *to, uint64_t value, size_t size)
{
	switch (size) {
	case 1:
		__atomic_store_n((uint8_t *)to, value, __ATOMIC_RELEASE);
		break;
	case 2:
		__atomic_store_n((uint16_t *)to, value, __ATOMIC_RELEASE);
		break;
	case 4:
		__atomic_store_n((uint32_t *)to, value, __ATOMIC_RELEASE);
		break;
	default:
		__atomic_store_n((uint64_t *)to, value, __ATOMIC_RELEASE);
	}
}

static size_t access_size(struct machine *m)
{
	static const size_t sizes[] = { 1, 1, 2, 2, 4, 8, 16, 16 };

	if (field(m, 73, 3) == 7)
		unsupported(m, "size");
	return sizes[field(m, 73, 3)];
}

static void write_loaded(struct machine *m, const uint64_t value[2], size_t size)
{
	if (size < 4)
		write_result(m, bit(m, 73) ? (uint64_t)sign_extend(value[0], 8 * size) : value[0],
			     1);
	for (unsigned int word = 0; word < size / 4; word++)
		write_word(m, 16, word, value[word / 2] >> 32 * (word % 2));
}

static void load(struct machine *m, enum space space)
{
	static const struct addressing parts = { 32, 76, 90 };
	size_t size = access_size(m);
	const uint8_t *from = operand(m, space, &parts, size, SASS_READ);

	if (from)
		write_loaded(m,
			     (uint64_t[]){ load_bytes(from, size),
					   size > 8 ? load_bytes(from + 8, 8) : 0 },
			     size);
}

static void store(struct machine *m, enum space space)
{
	static const struct addressing parts = { 64, 76, 90 };
	size_t size = access_size(m);
	uint8_t *to = operand(m, space, &parts, size, SASS_WRITE);

	if (!to)
		return;
	store_bytes(to, read_register(m, 32, size > 4 ? 2 : 1), size);
	for (size_t at = 8; at < size; at += 4) {
		const uint32_t *word = vector_register(m, field(m, 32, 8) + at / 4);

		store_bytes(to + at, word ? *word : 0, 4);
	}
}

static void load_from_bank(struct machine *m, uint32_t offset)
{
	size_t size = access_size(m);
	uint64_t value[2] = { 0 };

	read_constant(m, field(m, 54, 5), offset, value, size);
	write_loaded(m, value, size);
}

static void load_constant(struct machine *m)
{
	uint32_t index = read_register(m, 24, 1);

	load_from_bank(m, index + (field(m, 24, 8) == RZ ? (int64_t)field(m, 38, 16) :
							   signed_field(m, 38, 16)));
}

static void load_fixed_constant(struct machine *m)
{
	load_from_bank(m, field(m, 38, 16));
}

static void load_indexed_uniform_constant(struct machine *m)
{
	load_from_bank(m, read_register(m, 24, 1) + signed_field(m, m->launch->sm < 120 ? 38 : 37,
								 m->launch->sm < 120 ? 16 : 17));
}

static void query_space(struct machine *m)
{
	uint64_t address = read_register(m, 24, 1 + bit(m, 72)) + signed_field(m, 40, 24);

	if (bit(m, 91))
		address += read_uniform(m, 32, 2);
	write_predicate(m, 81, resolve(m, &address) == field(m, 73, 2));
}

static uint64_t add_floats(enum atomic_type type, uint64_t a, uint64_t b)
{
	union {
		uint64_t bits;
		double value;
	} x = { a }, y = { b };

	if (type == F32)
		return float_bits(flush(flush(as_float(a)) + flush(as_float(b))));
	x.value += y.value;
	return x.bits;
}

static uint64_t apply(struct machine *m, enum atomic_operation operation, enum atomic_type type,
		      uint64_t old, uint64_t value)
{
	unsigned int bits = type == S32 ? 32 : 64;
	bool below = type == S32 || type == S64 ?
			     sign_extend(old, bits) < sign_extend(value, bits) :
			     old < value;

	if (type == F32 || type == F64) {
		if (operation != ADD)
			unsupported(m, "operation on floats");
		return add_floats(type, old, value);
	}
	switch (operation) {
	case ADD:
		return old + value;
	case MIN:
		return below ? old : value;
	case MAX:
		return below ? value : old;
	case INC:
		return below ? old + 1 : 0;
	case DEC:
		return !old || old > value ? value : old - 1;
	case AND:
		return old & value;
	case OR:
		return old | value;
	case XOR:
		return old ^ value;
	case EXCHANGE:
		return value;
	case COUNT:
		return old + 1;
	default:
		unsupported(m, "operation");
		return old;
	}
}

/* Leaves what was there in @expected. */
static bool swap_if(void *where, size_t size, uint64_t *expected, uint64_t value)
{
	uint32_t narrow = *expected;
	bool swapped;

	if (size == 8)
		return __atomic_compare_exchange_n((uint64_t *)where, expected, value, false,
						   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	swapped = __atomic_compare_exchange_n((uint32_t *)where, &narrow, value, false,
					      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	*expected = narrow;
	return swapped;
}

/* From sm_90 on, floats have opcodes of their own. */
static bool has_float_opcode(const struct machine *m)
{
	return !bit(m, 3);
}

static enum atomic_type atomic_type(struct machine *m)
{
	static const enum atomic_type old[] = { U32, S32, U64, F32, NO_TYPE, S64, F64, NO_TYPE };
	static const enum atomic_type integers[] = { U32, S32, U64, S64 };
	enum atomic_type type = NO_TYPE;

	if (m->launch->sm < 90)
		type = old[field(m, 73, 3)];
	else if (!has_float_opcode(m))
		type = bit(m, 75) ? NO_TYPE : integers[field(m, 73, 2)];
	else if (field(m, 73, 4) == 9)
		type = F32;
	else if (field(m, 73, 4) == 15)
		type = F64;
	if (type == NO_TYPE)
		unsupported(m, "type");
	return type;
}

static unsigned int words_of(enum atomic_type type)
{
	return type == U64 || type == S64 || type == F64 ? 2 : 1;
}

static void update(struct machine *m, enum space space, const struct addressing *parts,
		   enum atomic_operation operation, bool returns)
{
	enum atomic_type type = atomic_type(m);
	unsigned int words = words_of(type);
	void *where = operand(m, space, parts, 4 * words, SASS_WRITE);
	uint64_t value = read_register(m, 32, words), old = 0;

	if (!where)
		return;
	while (!swap_if(where, 4 * words, &old, apply(m, operation, type, old, value)))
		;
	if (returns)
		write_result(m, old, words);
}

static void atomic(struct machine *m, enum space space)
{
	struct addressing parts = { 64, 71, 70 };

	if (m->launch->sm >= 120)
		parts = (struct addressing){ 64, has_float_opcode(m) ? 90 : 76, 63 };
	update(m, space, &parts, field(m, 87, has_float_opcode(m) ? 3 : 4), true);
	/* Says that the memory supports the operation, so that no fallback is needed. */
	if (space != SHARED)
		write_predicate(m, 81, true);
}

static void count_lanes(struct machine *m)
{
	static const struct addressing parts = { .uniform_at = 64 };

	update(m, SHARED, &parts, COUNT, true);
}

static void reduce(struct machine *m)
{
	struct addressing parts = { 64, m->launch->sm < 120 ? 71 : 81, 90 };

	update(m, m->launch->sm < 90 ? GENERIC : GLOBAL, &parts, field(m, 87, 3), false);
}

/* With bit 87 the result says whether it swapped; in opcode 0x58d that goes to a predicate. */
static void compare_swap(struct machine *m, enum space space)
{
	static const struct addressing parts = { 0 };
	unsigned int words = words_of(atomic_type(m));
	void *where = operand(m, space, &parts, 4 * words, SASS_WRITE);
	uint64_t old = read_register(m, 32, words);
	bool swapped = where && swap_if(where, 4 * words, &old, read_register(m, 64, words));

	if (field(m, 9, 3) == 2)
		write_predicate(m, 81, swapped);
	else if (bit(m, 87))
		write_result(m, swapped, words);
	else
		write_result(m, old, words);
}

static void fence(struct machine *m)
{
	static int ordered;

	(void)m;
	__atomic_fetch_add(&ordered, 0, __ATOMIC_SEQ_CST);
}

#define IN_SPACE(name, action, space)       \
	static void name(struct machine *m) \
	{                                   \
		action(m, space);           \
	}

IN_SPACE(load_generic, load, GENERIC)
IN_SPACE(load_global, load, GLOBAL)
IN_SPACE(load_local, load, LOCAL)
IN_SPACE(load_shared, load, SHARED)
IN_SPACE(store_generic, store, GENERIC)
IN_SPACE(store_global, store, GLOBAL)
IN_SPACE(store_local, store, LOCAL)
IN_SPACE(store_shared, store, SHARED)
IN_SPACE(atomic_generic, atomic, GENERIC)
IN_SPACE(atomic_global, atomic, GLOBAL)
IN_SPACE(atomic_shared, atomic, SHARED)
IN_SPACE(swap_generic, compare_swap, GENERIC)
IN_SPACE(swap_global, compare_swap, GLOBAL)
IN_SPACE(swap_shared, compare_swap, SHARED)

/* Memory is coherent here, so orderings and cache policies are accepted and change nothing. */
#define ORDERING BITS(77, 80)
#define EVICTION BITS(84, 86)
#define PREFETCH BITS(68, 69)
#define SIZE	 BITS(73, 75)
#define STRIDE	 BITS(78, 79)
#define BANKED	 (DST | BITS(38, 58) | SIZE)
#define ACCESS	 (SRC0 | SRC1 | BITS(40, 63) | SIZE)
#define LONG	 (ACCESS | BIT(72) | ORDERING | EVICTION)
#define PLUS_UR	 (SRC2 | BIT(91))
#define LOAD	 (LONG | DST | PREFETCH | BIT(76) | PRED_OUT0 | BITS(90, 91))
#define STORE	 (LONG | PLUS_UR | BIT(76) | BIT(90))
#define ATOMIC	 (STORE | DST | PRED_OUT0 | BITS(87, 89))
#define REDUCE	 (STORE | BIT(81) | BITS(87, 89))
#define SWAP	 (LONG | DST | SRC2 | PRED_OUT0 | BITS(87, 88))
#define ATOMS	 (ACCESS | DST | STRIDE | BITS(87, 90))
#define SWAPS	 (ACCESS | SRC2 | STRIDE | BITS(87, 88))

const struct opcode memory_opcodes[] = {
	{ 0xb82, 0, "LDC", load_constant, BANKED | SRC0 },
	{ 0xab9, UNIFORM | BEFORE_120, "ULDC", load_fixed_constant, BANKED },
	{ 0xabb, UNIFORM | BEFORE_120, "ULDC", load_indexed_uniform_constant, BANKED | SRC0 },
	{ 0x7ac, UNIFORM | SINCE_120, "LDCU", load_indexed_uniform_constant,
	  BANKED | SRC0 | BIT(37) },
	{ 0x980, 0, "LD", load_generic, LOAD },
	{ 0x981, 0, "LDG", load_global, LOAD },
	{ 0x983, 0, "LDL", load_local, ACCESS | DST | EVICTION | BIT(91) },
	{ 0x984, 0, "LDS", load_shared, ACCESS | DST | STRIDE | BIT(91) },
	{ 0x985, 0, "ST", store_generic, STORE },
	{ 0x986, 0, "STG", store_global, STORE },
	{ 0x387, 0, "STL", store_local, ACCESS | EVICTION },
	{ 0x987, 0, "STL", store_local, ACCESS | EVICTION | PLUS_UR },
	{ 0x388, 0, "STS", store_shared, ACCESS | STRIDE },
	{ 0x988, 0, "STS", store_shared, ACCESS | STRIDE | PLUS_UR },
	{ 0x98a, 0, "ATOM", atomic_generic, ATOMIC },
	{ 0x9a2, SINCE_90, "ATOM", atomic_generic, ATOMIC },
	{ 0x9a8, 0, "ATOMG", atomic_global, ATOMIC },
	{ 0x9a3, SINCE_90, "ATOMG", atomic_global, ATOMIC },
	{ 0x38c, 0, "ATOMS", atomic_shared, ATOMS },
	{ 0x98c, 0, "ATOMS", atomic_shared, ATOMS | PLUS_UR },
	{ 0xf8c, 0, "ATOMS.POPC", count_lanes, ATOMS | PLUS_UR },
	{ 0x98e, 0, "RED", reduce, REDUCE },
	{ 0x9a6, SINCE_90, "REDG", reduce, REDUCE },
	{ 0x38b, 0, "ATOM.CAS", swap_generic, SWAP },
	{ 0x3a9, 0, "ATOMG.CAS", swap_global, SWAP },
	{ 0x38d, 0, "ATOMS.CAS", swap_shared, SWAPS | DST },
	{ 0x58d, SINCE_120, "ATOMS.CAST", swap_shared, SWAPS | PRED_OUT0 },
	{ 0x3aa, 0, "QSPC", query_space, DST | SRC0 | BITS(40, 63) | BITS(72, 74) | PRED_OUT0 },
	{ 0x992, COLLECTIVE, "MEMBAR", fence, BITS(76, 80) },
	{ 0x98f, COLLECTIVE, "CCTL", fence, BITS(24, 63) | BIT(72) | BITS(87, 90) },
	{ 0x9ab, COLLECTIVE, "ERRBAR", fence, 0 },
	{ 0x5ab, COLLECTIVE | SINCE_90, "CGAERRBAR", fence, 0 },
	{ 0 },
};
