// SPDX-License-Identifier: MIT
/* BAR0's register map, and the rules that hold for every register in it. */
#include <stdlib.h>
#include <string.h>

#include "boot/boot.h"
#include "gsp/gsp.h"

#define MAX_REGISTERS 512
/* What a real A100 answers at an offset that no unit decodes. */
#define NO_SUCH_ADDRESS 0xbadf5040

struct nv_allocation {
	struct nv_allocation *next;
	max_align_t data[];
};

/* A borrowed register, and what its driver believes it to hold. */
struct nv_loan {
	struct nv_loan *next;
	struct nv_access access;
	uint32_t lent;
};

void *nv_unit_alloc(struct nv_gpu *gpu, size_t size)
{
	struct nv_allocation *allocation = sim_alloc(sizeof(*allocation) + size);

	allocation->next = gpu->allocations;
	gpu->allocations = allocation;
	return allocation->data;
}

void nv_power_off(struct nv_gpu *gpu)
{
	const size_t kept = offsetof(struct nv_gpu, registers);

	if (gpu->gsp)
		nv_gsp_stop(gpu->gsp);
	for (struct nv_allocation *each = gpu->allocations, *next; each; each = next) {
		next = each->next;
		free(each);
	}
	memset((char *)gpu + kept, 0, sizeof(*gpu) - kept);
}

void nv_power_on(struct nv_gpu *gpu)
{
	gpu->registers = nv_unit_alloc(gpu, MAX_REGISTERS * sizeof(*gpu->registers));
	nv_map_identity(gpu);
	/* Nobody can know where another chip keeps the rest. */
	if (gpu->boot_0 != gpu->chip->boot_0)
		return;
	for (nv_unit *const *unit = gpu->chip->family->units; *unit; unit++)
		(*unit)(gpu);
}

void nv_restart(struct nv_gpu *gpu)
{
	nv_check_loans(gpu);
	nv_power_off(gpu);
	nv_power_on(gpu);
}

void nv_map_register(struct nv_gpu *gpu, const struct nv_register *reg)
{
	struct nv_register *mapped;

	if (gpu->register_count == MAX_REGISTERS)
		sim_usage_error(gpu->card, "the model has over %d registers", MAX_REGISTERS);
	mapped = &gpu->registers[gpu->register_count++];
	*mapped = *reg;
	mapped->count = reg->count ? reg->count : 1;
	mapped->stride = reg->stride ? reg->stride : 4;
}

/* Whoever has borrowed the window has no time for other registers. */
static void note_moved_window(struct nv_gpu *gpu, const struct nv_register *reg)
{
	if (gpu->work.graphics && gpu->bus.window != NV_WORK_WINDOW &&
	    reg->words != &gpu->bus.window)
		nv_count(gpu, "registers-while-moved");
}

static bool decode(struct nv_gpu *gpu, uint32_t offset, struct nv_access *access)
{
	for (size_t i = 0; i < gpu->register_count; i++) {
		const struct nv_register *reg = &gpu->registers[i];
		const uint32_t within = offset - reg->offset;

		if (within < reg->count * reg->stride && within % reg->stride == 0) {
			note_moved_window(gpu, reg);
			*access =
				(struct nv_access){ gpu, reg, reg->unit, within / reg->stride, 0 };
			return true;
		}
	}
	return false;
}

static uint32_t value_of(const struct nv_access *access)
{
	const struct nv_register *reg = access->reg;

	if (reg->read)
		return reg->read(access);
	return reg->words ? reg->words[access->index] : reg->value;
}

uint32_t nv_register_read(struct nv_gpu *gpu, uint32_t offset)
{
	struct nv_access access;
	uint32_t value;

	if (!decode(gpu, offset, &access)) {
		nv_complain(gpu, "read of unknown register %#x", offset);
		return NO_SUCH_ADDRESS;
	}
	if (access.reg->write_only) {
		nv_complain(gpu, "read of %s, which is write-only", access.reg->name);
		return NO_SUCH_ADDRESS;
	}
	value = value_of(&access);
	nv_trace(gpu, "read  %06x %08x %s", offset, value, access.reg->name);
	return value;
}

static void borrow(const struct nv_access *access)
{
	struct nv_gpu *gpu = access->gpu;
	struct nv_loan *loan;

	for (loan = gpu->loans; loan; loan = loan->next)
		if (loan->access.reg == access->reg && loan->access.index == access->index)
			return;
	loan = nv_unit_alloc(gpu, sizeof(*loan));
	*loan = (struct nv_loan){ gpu->loans, *access, value_of(access) };
	gpu->loans = loan;
}

void nv_check_loans(struct nv_gpu *gpu)
{
	for (struct nv_loan *loan = gpu->loans; loan; loan = loan->next) {
		const uint32_t now = value_of(&loan->access);

		if (now != loan->lent)
			nv_complain(gpu, "%s was left at %#x, and its driver takes it to be %#x",
				    loan->access.reg->name, now, loan->lent);
	}
	gpu->loans = NULL;
}

static bool may_write(const struct nv_access *access)
{
	const struct nv_register *reg = access->reg;

	if (!reg->writable)
		nv_complain(access->gpu, "write to %s, which is read-only", reg->name);
	else if (access->value & ~reg->writable)
		nv_complain(access->gpu, "write of %#x to %s, which has only the bits %#x",
			    access->value, reg->name, reg->writable);
	else if (reg->drivers_own && access->gpu->card->driver)
		nv_complain(access->gpu, "write to %s behind its driver's back", reg->name);
	else
		return true;
	return false;
}

void nv_register_write(struct nv_gpu *gpu, uint32_t offset, uint32_t value)
{
	struct nv_access access;

	if (!decode(gpu, offset, &access)) {
		nv_complain(gpu, "write of %#x to unknown register %#x", value, offset);
		return;
	}
	access.value = value;
	nv_trace(gpu, "write %06x %08x %s", offset, value, access.reg->name);
	if (!may_write(&access))
		return;
	if (access.reg->borrowed && gpu->card->driver)
		borrow(&access);
	if (access.reg->write)
		access.reg->write(&access);
	else
		access.reg->words[access.index] = value;
}
