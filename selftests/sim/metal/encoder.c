// SPDX-License-Identifier: MIT
/*
 * Compute and blit passes, checked as Metal's validation layer would. No buffer's hazards are
 * tracked here, so a pass must also wait for the fence of the one before it.
 */
#include <stdlib.h>
#include <string.h>

#include "metal/metal.h"

#define SET_BYTES_MAX	      4096
#define THREADGROUP_ALIGNMENT 16
#define MAC_BLIT_ALIGNMENT    4

struct encoder {
	struct object object;
	struct command_buffer *commands; /* NULL once it has ended */
	bool is_ordered;
	const void *updated;
	size_t command_count;
	struct compute_state {
		const struct shader *shader;
		struct slot {
			uint8_t *bytes;
			uint64_t offset, length;
			bool is_constant;
		} buffers[BUFFER_SLOTS];
		uint64_t threadgroup_bytes[BUFFER_SLOTS];
	} *state;
};

static const struct class fence_class = { .name = "MTLFence", .bytes = sizeof(struct object) };

void *new_fence(struct device *device, SEL selector)
{
	return creation_fails() ? NULL : sim_objc_create(&fence_class);
}

static struct command_buffer *commands_of(struct encoder *self, SEL selector)
{
	REQUIRE(self->commands, "%s is sent after endEncoding", selector);
	return self->commands;
}

static void wait_for_fence(struct encoder *self, SEL selector, void *fence)
{
	REQUIRE(!self->command_count, "a pass waits for a fence after its work");
	self->is_ordered |=
		sim_objc_expect(fence, &fence_class) == commands_of(self, selector)->last_fence;
}

static void update_fence(struct encoder *self, SEL selector, void *fence)
{
	commands_of(self, selector);
	self->updated = sim_objc_expect(fence, &fence_class);
}

static void end_encoding(struct encoder *self, SEL selector)
{
	commands_of(self, selector)->last_fence = self->updated;
	self->commands->is_encoding = false;
	sim_objc_release(self->commands);
	self->commands = NULL;
	free(self->state);
}

static void destroy_encoder(void *encoder)
{
	REQUIRE(!((struct encoder *)encoder)->commands,
		"an encoder is released without endEncoding");
}

static const struct class encoder_class = {
	.name = "MTLCommandEncoder",
	.methods = METHODS({ "endEncoding", "v", end_encoding },
			   { "waitForFence:", "v@", wait_for_fence },
			   { "updateFence:", "v@", update_fence }),
};

static struct command *add_work(struct encoder *self, SEL selector, struct command command)
{
	REQUIRE(self->is_ordered,
		"%s could overtake the pass before: it waits for no fence of that", selector);
	REQUIRE(!self->updated, "%s comes after its pass's fence", selector);
	self->command_count++;
	return add_command(commands_of(self, selector), command);
}

static struct buffer *use_buffer(struct encoder *self, SEL selector, void *object, uint64_t offset,
				 uint64_t bytes)
{
	struct buffer *buffer = sim_objc_expect(object, &buffer_class);

	REQUIRE(buffer->device == commands_of(self, selector)->device,
		"%s is given another device's buffer", selector);
	REQUIRE(bytes && offset < buffer->length && bytes <= buffer->length - offset,
		"%s is given %lu bytes at %lu of a buffer of %lu", selector, bytes, offset,
		buffer->length);
	array_add(self->commands->held, sim_objc_retain(buffer));
	return buffer;
}

static uint8_t *blit_range(struct encoder *self, SEL selector, void *object, uint64_t offset,
			   uint64_t bytes)
{
	struct buffer *buffer = use_buffer(self, selector, object, offset, bytes);

	REQUIRE(buffer->device->is_apple || !((offset | bytes) % MAC_BLIT_ALIGNMENT),
		"%s needs multiples of 4 on this GPU", selector);
	REQUIRE(!self->command_count, "%s could overtake the blit before it in its pass", selector);
	return buffer->bytes + offset;
}

static void copy(struct encoder *self, SEL selector, void *from, uint64_t from_offset, void *to,
		 uint64_t to_offset, uint64_t bytes)
{
	add_work(self, selector,
		 (struct command){ .kind = COPY,
				   .from = blit_range(self, selector, from, from_offset, bytes),
				   .to = blit_range(self, selector, to, to_offset, bytes),
				   .bytes = bytes });
}

static void fill(struct encoder *self, SEL selector, void *buffer, struct range range,
		 uint8_t value)
{
	add_work(self, selector,
		 (struct command){
			 .kind = FILL,
			 .to = blit_range(self, selector, buffer, range.location, range.length),
			 .bytes = range.length,
			 .value = value });
}

static const struct class blit_class = {
	.name = "MTLBlitCommandEncoder",
	.parent = &encoder_class,
	.bytes = sizeof(struct encoder),
	.destroy = destroy_encoder,
	.methods = METHODS(
		{ "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", "v@Q@QQ", copy },
		{ "fillBuffer:range:value:", "v@{QQ}C", fill }),
};

static struct compute_state *state_for(struct encoder *self, SEL selector, uint64_t index)
{
	commands_of(self, selector);
	REQUIRE(index < BUFFER_SLOTS, "%s is given index %lu", selector, index);
	return self->state;
}

static void set_pipeline(struct encoder *self, SEL selector, struct pipeline *pipeline)
{
	sim_objc_expect(pipeline, &pipeline_class);
	REQUIRE(pipeline->device == commands_of(self, selector)->device,
		"the pipeline is another device's");
	array_add(self->commands->held, sim_objc_retain(pipeline));
	self->state->shader = pipeline->shader;
}

static void set_buffer(struct encoder *self, SEL selector, void *object, uint64_t offset,
		       uint64_t index)
{
	struct buffer *buffer = use_buffer(self, selector, object, offset, 1);

	state_for(self, selector, index)->buffers[index] =
		(struct slot){ buffer->bytes, offset, buffer->length, false };
}

static void set_bytes(struct encoder *self, SEL selector, const void *bytes, uint64_t length,
		      uint64_t index)
{
	struct data *kept;

	REQUIRE(bytes && length && length <= SET_BYTES_MAX, "%s is given %lu bytes", selector,
		length);
	kept = dispatch_data_create(bytes, length, NULL, NULL);
	state_for(self, selector, index)->buffers[index] =
		(struct slot){ (uint8_t *)kept->bytes, 0, length, true };
	array_add(self->commands->held, kept);
}

static void set_threadgroup_bytes(struct encoder *self, SEL selector, uint64_t length,
				  uint64_t index)
{
	REQUIRE(!(length % THREADGROUP_ALIGNMENT) && length <= THREADGROUP_BYTES,
		"%s is given %lu bytes", selector, length);
	state_for(self, selector, index)->threadgroup_bytes[index] = length;
}

static void *bind(const struct compute_state *state, const struct parameter *parameter)
{
	const struct slot *slot = &state->buffers[parameter->index];

	REQUIRE(parameter->source != FROM_TEXTURE, "nothing is bound to the texture %s",
		parameter->name);
	if (parameter->source == FROM_THREADGROUP)
		REQUIRE(state->threadgroup_bytes[parameter->index] >= parameter->bytes,
			"%s has no threadgroup memory", parameter->name);
	if (parameter->source != FROM_BUFFER)
		return NULL;
	REQUIRE(slot->length - slot->offset >= parameter->bytes, "too few bytes are bound to %s",
		parameter->name);
	REQUIRE(!(slot->offset % parameter->alignment), "%s is bound at a misaligned offset",
		parameter->name);
	REQUIRE(parameter->is_const || !slot->is_constant,
		"%s may be written, but is set with bytes", parameter->name);
	return slot->bytes + slot->offset;
}

static bool is_within(struct size size, uint64_t limit)
{
	return size.width - 1 < limit && size.height - 1 < limit && size.depth - 1 < limit;
}

static void dispatch(struct encoder *self, SEL selector, struct size groups, struct size threads)
{
	const struct compute_state *state = state_for(self, selector, 0);
	struct command command = {
		.kind = DISPATCH,
		.dispatch = { .shader = state->shader, .groups = groups, .threads = threads }
	};
	uint64_t shared = 0;

	REQUIRE(state->shader, "a dispatch has no pipeline");
	REQUIRE(is_within(groups, UINT32_MAX) && is_within(threads, THREADGROUP_THREADS) &&
			threads.width * threads.height * threads.depth <= THREADGROUP_THREADS,
		"a dispatch of %s has impossible sizes", state->shader->name);
	for (size_t i = 0; i < BUFFER_SLOTS; i++)
		shared += state->threadgroup_bytes[i];
	REQUIRE(shared + state->shader->static_bytes <= THREADGROUP_BYTES,
		"%s is given too much threadgroup memory", state->shader->name);
	for (size_t i = 0; i < state->shader->parameter_count; i++)
		command.dispatch.bound[i] = bind(state, &state->shader->parameters[i]);
	add_work(self, selector, command);
}

static const struct class compute_class = {
	.name = "MTLComputeCommandEncoder",
	.parent = &encoder_class,
	.bytes = sizeof(struct encoder),
	.destroy = destroy_encoder,
	.methods =
		METHODS({ "setComputePipelineState:", "v@", set_pipeline },
			{ "setBuffer:offset:atIndex:", "v@QQ", set_buffer },
			{ "setBytes:length:atIndex:", "v^QQ", set_bytes },
			{ "setThreadgroupMemoryLength:atIndex:", "vQQ", set_threadgroup_bytes },
			{ "dispatchThreadgroups:threadsPerThreadgroup:", "v{QQQ}{QQQ}", dispatch }),
};

static void *new_encoder(const struct class *class, struct command_buffer *commands)
{
	struct encoder *encoder;

	REQUIRE(!commands->status && !commands->is_encoding,
		"a command buffer that is committed, or has an encoder, is asked for one");
	if (creation_fails())
		return NULL;
	encoder = sim_objc_create(class);
	encoder->commands = sim_objc_retain(commands);
	encoder->is_ordered = !commands->pass_count++;
	encoder->state = must(calloc(1, sizeof(*encoder->state)));
	commands->is_encoding = true;
	return sim_objc_autorelease(encoder);
}

void *new_compute_encoder(struct command_buffer *commands, SEL selector)
{
	return new_encoder(&compute_class, commands);
}

void *new_blit_encoder(struct command_buffer *commands, SEL selector)
{
	return new_encoder(&blit_class, commands);
}

REGISTER_CLASSES(&encoder_class, &blit_class, &compute_class)
