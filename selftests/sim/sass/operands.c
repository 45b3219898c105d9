// SPDX-License-Identifier: MIT
/* Registers, predicates, constants and the forms that an instruction's sources take. */
#include "sass/machine.h"

/* NULL for the zero register, and after a fault. */
uint32_t *vector_register(struct machine *m, unsigned int index)
{
	if (index < m->launch->registers)
		return &m->warp->r[index][m->lane];
	if (index < RZ)
		fault(m, SASS_ILLEGAL_INSTRUCTION, "R%u is beyond the launch's %u registers", index,
		      m->launch->registers);
	return NULL;
}

static uint32_t *uniform_register(struct machine *m, unsigned int at, unsigned int word)
{
	unsigned int bits = m->launch->sm < 120 ? 6 : 8;
	unsigned int index = field(m, at, bits) + word;

	return index < (1u << bits) - 1 ? &m->warp->ur[index] : NULL;
}

static uint32_t *own_register(struct machine *m, unsigned int at, unsigned int word)
{
	return m->uniform ? uniform_register(m, at, word) :
			    vector_register(m, field(m, at, 8) + word);
}

static uint64_t pair(const uint32_t *low, const uint32_t *high)
{
	return (low ? *low : 0) | (high ? (uint64_t)*high << 32 : 0);
}

uint64_t read_uniform(struct machine *m, unsigned int at, unsigned int words)
{
	return pair(uniform_register(m, at, 0), words > 1 ? uniform_register(m, at, 1) : NULL);
}

void write_uniform(struct machine *m, unsigned int at, unsigned int word, uint32_t value)
{
	uint32_t *to = uniform_register(m, at, word);

	if (to)
		*to = value;
}

uint64_t read_register(struct machine *m, unsigned int at, unsigned int words)
{
	return pair(own_register(m, at, 0), words > 1 ? own_register(m, at, 1) : NULL);
}

void write_word(struct machine *m, unsigned int at, unsigned int word, uint32_t value)
{
	uint32_t *to = own_register(m, at, word);

	if (to)
		*to = value;
}

void write_result(struct machine *m, uint64_t value, unsigned int words)
{
	write_word(m, 16, 0, value);
	if (words > 1)
		write_word(m, 16, 1, value >> 32);
}

/* A predicate operand is three bits of index, then one that negates it. */
uint32_t predicate_lanes(const struct machine *m, const uint32_t *file, unsigned int at)
{
	uint32_t lanes = file[field(m, at, 3)];

	return bit(m, at + 3) ? ~lanes : lanes;
}

bool read_predicate(const struct machine *m, unsigned int at)
{
	return predicate_lanes(m, m->uniform ? m->warp->up : m->warp->p, at) >> m->lane & 1;
}

void write_predicate(struct machine *m, unsigned int at, bool value)
{
	unsigned int index = field(m, at, 3);
	uint32_t *to = m->uniform ? &m->warp->up[index] : &m->warp->p[index];
	uint32_t lanes = m->uniform ? ~0u : 1u << m->lane;

	if (index != PT)
		*to = value ? *to | lanes : *to & ~lanes;
}

bool combine_predicate(struct machine *m, bool value)
{
	bool other = read_predicate(m, 87);

	switch (field(m, 74, 2)) {
	case 0:
		return value && other;
	case 1:
		return value || other;
	case 2:
		return value != other;
	default:
		unsupported(m, "way to combine predicates");
		return false;
	}
}

static const void *constant(struct machine *m, unsigned int bank, uint32_t offset, size_t size)
{
	const struct sass_launch *launch = m->launch;

	if (launch->banks[bank].data)
		return (const uint8_t *)launch->banks[bank].data + offset;
	return launch->host.translate(launch->host.context, launch->banks[bank].address + offset,
				      size, SASS_CONSTANT);
}

void read_constant(struct machine *m, unsigned int bank, uint32_t offset, void *to, size_t size)
{
	uint32_t limit = bank < SASS_BANKS ? m->launch->banks[bank].size : 0;
	const void *from;

	if (offset % size) {
		fault(m, SASS_MISALIGNED_ADDRESS, "c[%u][%#x] is misaligned for %zu bytes", bank,
		      offset, size);
		return;
	}
	if (bank >= SASS_BANKS || offset + size > limit) {
		fault(m, SASS_ILLEGAL_ADDRESS, "c[%u][%#x] is beyond the bank's %u bytes", bank,
		      offset, limit);
		return;
	}
	from = constant(m, bank, offset, size);
	if (from)
		memcpy(to, from, size);
	else
		fault(m, SASS_ILLEGAL_ADDRESS, "c[%u][%#x] cannot be read", bank, offset);
}

static enum form form(const struct machine *m)
{
	return field(m, 9, 3);
}

/* In the forms named LAST, C takes the field of source 1 and B that of source 2. */
static bool in_second_field(const struct machine *m, enum source which)
{
	bool last = form(m) == FORM_IMMEDIATE_LAST || form(m) == FORM_CONSTANT_LAST ||
		    form(m) == FORM_UNIFORM_LAST;

	return which == SECOND || which == (last ? C : B);
}

bool source_is_immediate(const struct machine *m, enum source which)
{
	return in_second_field(m, which) &&
	       (form(m) == FORM_IMMEDIATE || form(m) == FORM_IMMEDIATE_LAST);
}

uint64_t source(struct machine *m, enum source which, unsigned int words)
{
	uint64_t value = 0;

	if (!in_second_field(m, which))
		return read_register(m, which == A ? 24 : 64, words);
	switch (form(m)) {
	case FORM_REGISTER:
		return read_register(m, 32, words);
	case FORM_IMMEDIATE:
	case FORM_IMMEDIATE_LAST:
		return words > 1 ? (uint64_t)signed_field(m, 32, 32) : field(m, 32, 32);
	case FORM_CONSTANT:
	case FORM_CONSTANT_LAST:
		read_constant(m, field(m, 54, 5), field(m, 38, 16), &value, 4 * words);
		return value;
	default:
		return read_uniform(m, 32, words);
	}
}

bool source_negated(const struct machine *m, enum source which)
{
	if (in_second_field(m, which))
		return !source_is_immediate(m, which) && bit(m, 63);
	return bit(m, which == A ? 72 : 75);
}

bool source_absolute(const struct machine *m, enum source which)
{
	if (in_second_field(m, which))
		return !source_is_immediate(m, which) && bit(m, 62);
	return bit(m, which == A ? 73 : 74);
}
