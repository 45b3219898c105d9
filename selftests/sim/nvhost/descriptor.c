// SPDX-License-Identifier: MIT
/*
 * Reads a launch descriptor. Each field is cleared as it is read, so that what is left is unknown.
 */
#include "nvhost/layouts.h"

enum {
	TYPE_GRID_NULL = 1,
	TYPE_GRID_CTA = 2,
	FOUR_WORDS = 0,
	ONE_WORD = 1,
	TWO_WORDS = 2,
	ACTION_SCHEDULE = 1,
	ACTION_INVALIDATE_COPY_SCHEDULE = 3,
};

struct reader {
	const struct layout *layout;
	uint64_t words[QMD_BYTES / 8];
	const char *flaw;
};

static uint64_t take_at(struct reader *reader, struct field field, unsigned int offset)
{
	unsigned int low = field.low + offset, width = field.high - field.low + 1;
	uint64_t mask = ~0ull >> (64 - width), *word = &reader->words[low / 64], value;

	if (!field.high)
		return 0;
	value = *word >> low % 64;
	word[0] &= ~(mask << low % 64);
	if (low % 64 + width > 64) {
		value |= word[1] << (64 - low % 64);
		word[1] &= ~(mask >> (64 - low % 64));
	}
	return (value & mask) << field.shift;
}

static uint64_t take(struct reader *reader, struct field field)
{
	return take_at(reader, field, 0);
}

static void take_shape(struct reader *reader, struct descriptor *to)
{
	const struct layout *layout = reader->layout;

	to->program = take(reader, layout->program);
	to->prefetch = take(reader, layout->prefetch_low) | take(reader, layout->prefetch_high);
	to->prefetch_bytes = take(reader, layout->prefetch_bytes);
	for (int axis = 0; axis < 3; axis++) {
		to->grid[axis] = take(reader, layout->grid[axis]);
		to->block[axis] = take(reader, layout->block[axis]);
	}
	to->registers = take(reader, layout->registers);
	to->barriers = take(reader, layout->barriers);
	to->shared_bytes = take(reader, layout->shared);
	to->least_shared = take(reader, layout->least_shared);
	to->target_shared = take(reader, layout->target_shared);
	to->most_shared = take(reader, layout->most_shared);
	to->local_low = take(reader, layout->local_low);
	to->local_high = take(reader, layout->local_high);
}

static void take_masks(struct reader *reader, const struct nvhost_chip *chip, struct descriptor *to)
{
	const struct layout *layout = reader->layout;
	bool valid = !layout->mask_valid.high || take(reader, layout->mask_valid);

	for (size_t i = 0; i < ARRAY_SIZE(layout->masks); i++)
		to->disabled_tpcs[i] = take(reader, layout->masks[i]) * valid;
	if (chip->sm == 89)
		to->disabled_tpcs[2] =
			take(reader, layout->ada_masks[0]) | take(reader, layout->ada_masks[1]);
}

static void take_banks(struct reader *reader, struct descriptor *to)
{
	const struct layout *layout = reader->layout;

	for (unsigned int i = 0; i < CONSTANT_BANKS; i++) {
		bool valid = take_at(reader, layout->bank_valid, i * layout->valid_step);

		take_at(reader, layout->bank_prefetch, i * layout->invalidate_step);
		to->banks[i].invalidate =
			take_at(reader, layout->bank_invalidate, i * layout->invalidate_step);
		to->banks[i].address = take_at(reader, layout->bank_address, i * 64);
		to->banks[i].size = take_at(reader, layout->bank_size, i * 64) * valid;
	}
}

static void take_release(struct reader *reader, const struct release_fields *fields,
			 struct descriptor *to)
{
	uint32_t size = take(reader, fields->size);
	struct release request = {
		.address = take(reader, fields->address),
		.payload = take(reader, fields->payload),
		.wide = take(reader, fields->wide),
		.timestamp = size == FOUR_WORDS,
		.reduces = take(reader, fields->reduces),
		.reduction = compute_reduction(take(reader, fields->reduction)),
		.is_signed = take(reader, fields->format),
		.interrupts = take(reader, fields->trap),
		.flush = take(reader, fields->membar) ? SCOPE_SYSTEM : SCOPE_NONE,
	};

	if (!take(reader, fields->enable))
		return;
	if (size != FOUR_WORDS && size != (request.wide ? TWO_WORDS : ONE_WORD))
		reader->flaw = "a release whose structure does not fit its payload";
	to->releases[to->release_count++] = request;
}

static void take_ending(struct reader *reader, struct descriptor *to)
{
	static const enum scope membars[] = { SCOPE_NONE, SCOPE_SYSTEM, SCOPE_NONE, SCOPE_GPU };
	const struct layout *layout = reader->layout;

	to->membar = membars[take(reader, layout->membar)];
	for (size_t i = 0; i < ARRAY_SIZE(layout->releases); i++)
		take_release(reader, &layout->releases[i], to);
	for (size_t i = 0; i < ARRAY_SIZE(layout->dependents); i++) {
		uint32_t action = take(reader, layout->dependents[i].action);
		uint64_t pointer = take(reader, layout->dependents[i].pointer);

		take(reader, layout->dependents[i].prefetch);
		if (!take(reader, layout->dependents[i].enable))
			continue;
		if (action != ACTION_SCHEDULE && action != ACTION_INVALIDATE_COPY_SCHEDULE)
			reader->flaw = "an action on its dependent that is not simulated";
		to->dependents[to->dependent_count++] = pointer;
	}
}

bool read_descriptor(struct nvhost_channel *channel, uint64_t address, struct descriptor *to)
{
	const struct layout *layout = layout_of(channel->host->chip);
	struct reader reader = { .layout = layout };
	uint32_t version, type;

	if (!read_memory(channel, address, reader.words, layout->bytes, "a launch descriptor"))
		return false;
	version = take(&reader, layout->major);
	if (version != layout->version) {
		reject(channel, NVHOST_GR_EXCEPTION,
		       "the descriptor at %#" PRIx64 " is of version %u, and not %u", address,
		       version, layout->version);
		return false;
	}
	type = layout->type.high ? take(&reader, layout->type) : TYPE_GRID_CTA;
	if (type != TYPE_GRID_CTA && type != TYPE_GRID_NULL)
		reader.flaw = "a type other than a grid of blocks";
	to->empty = type == TYPE_GRID_NULL;
	for (enum cache_kind kind = 0; kind < CACHES; kind++)
		to->invalidates[kind] = take(&reader, layout->invalidates[kind]);
	take_shape(&reader, to);
	take_masks(&reader, channel->host->chip, to);
	take_banks(&reader, to);
	take_ending(&reader, to);
	for (size_t i = 0; i < ARRAY_SIZE(layout->ignored); i++)
		take(&reader, layout->ignored[i]);

	if (reader.flaw)
		reject(channel, NVHOST_GR_EXCEPTION, "the descriptor at %#" PRIx64 " has %s",
		       address, reader.flaw);
	for (size_t i = 0; i < ARRAY_SIZE(reader.words); i++)
		if (reader.words[i])
			reject(channel, NVHOST_GR_EXCEPTION,
			       "the descriptor at %#" PRIx64
			       " has bit %zu set, which is reserved or not simulated",
			       address, 64 * i + __builtin_ctzll(reader.words[i]));
	return !channel->faulted;
}
