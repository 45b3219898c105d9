// SPDX-License-Identifier: MIT
/*
 * Copies and fills, which block the caller as "API synchronization behavior" in CUDA's manual says.
 */
#include "cuda/driver.h"

/* A larger copy from pageable memory waits for its stream. */
#define STAGING_BYTES (64 << 10)

enum side {
	ANYWHERE,
	HOST,
	DEVICE
};

struct place {
	uint64_t address;
	struct memory *memory; /* NULL if pageable */
};

struct transfer {
	struct work work;
	struct place to, from;
	size_t size;
	uint32_t pattern, pattern_size;
	uint8_t staged[];
};

static CUresult find_place(struct place *place, uint64_t address, size_t size, enum side side)
{
	struct memory *memory = memory_find(address, 1);

	*place = (struct place){ address, memory };
	if (!memory && was_freed(address))
		return complain(CUDA_ERROR_INVALID_VALUE, "%p was freed", as_pointer(address));
	if (!memory) {
		REQUIRE(address && side != DEVICE);
		return CUDA_SUCCESS;
	}
	if (side == HOST && is_on_device(memory))
		return complain(CUDA_ERROR_INVALID_VALUE, "%p is not host memory",
				as_pointer(address));
	REQUIRE(holds_range(memory, address, size));
	return CUDA_SUCCESS;
}

static uint8_t *bytes_at(const struct place *place, size_t size)
{
	return place->memory ? memory_bytes(place->memory, place->address, size) :
			       as_pointer(place->address);
}

static CUresult run_copy(struct work *work)
{
	struct transfer *copy = (struct transfer *)work;

	memcpy(bytes_at(&copy->to, copy->size), bytes_at(&copy->from, copy->size), copy->size);
	return CUDA_SUCCESS;
}

static CUresult run_fill(struct work *work)
{
	struct transfer *fill = (struct transfer *)work;
	uint8_t *to = bytes_at(&fill->to, fill->size);

	memcpy(to, &fill->pattern, fill->pattern_size);
	for (size_t done = fill->pattern_size; done < fill->size; done *= 2)
		memcpy(to + done, to, MIN(done, fill->size - done));
	return CUDA_SUCCESS;
}

/* A free waits only for its own context, so another's copy can lose its memory. */
static void let_go(const struct place *place)
{
	if (place->memory && place->memory->freed)
		complain(CUDA_SUCCESS, "%p was freed before a copy or fill had finished with it",
			 as_pointer(place->address));
	memory_drop(place->memory);
}

static void finish_transfer(struct work *work)
{
	let_go(&((struct transfer *)work)->to);
	let_go(&((struct transfer *)work)->from);
}

static void submit_transfer(struct stream *stream, struct transfer *transfer)
{
	if (!settings()->retires_only)
		transfer->work.run = transfer->pattern_size ? run_fill : run_copy;
	transfer->work.finish = finish_transfer;
	memory_hold(transfer->to.memory);
	memory_hold(transfer->from.memory);
	submit(stream, &transfer->work);
}

static bool in_host_memory(const struct place *place)
{
	return !place->memory || is_on_host(place->memory);
}

static CUresult copy(struct call *call, uint64_t target, enum side target_side, uint64_t origin,
		     enum side origin_side, size_t size, CUstream handle)
{
	struct transfer *transfer;
	struct stream *stream;
	struct place to, from;
	bool blocks, staged;

	TRY(find_stream(call, handle, &stream));
	if (!size)
		return CUDA_SUCCESS;
	TRY(find_place(&to, target, size, target_side));
	TRY(find_place(&from, origin, size, origin_side));
	REQUIRE(!to.memory || !to.memory->read_only);
	if (target - origin < size || origin - target < size)
		return complain(CUDA_ERROR_INVALID_VALUE, "the two ranges overlap");

	blocks = !to.memory || (in_host_memory(&to) && in_host_memory(&from)) ||
		 (!from.memory && size > STAGING_BYTES);
	staged = !from.memory && !blocks;
	transfer = allocate(sizeof(*transfer) + (staged ? size : 0));
	if (staged)
		from.address = (uintptr_t)memcpy(transfer->staged, as_pointer(origin), size);
	transfer->to = to;
	transfer->from = from;
	transfer->size = size;
	submit_transfer(stream, transfer);
	if (blocks)
		work_wait(&transfer->work);
	return call->context->error;
}

CUresult submit_graph_copy(uint64_t target, uint64_t origin, size_t size, struct stream *stream)
{
	struct transfer transfer = { .size = size };

	TRY(find_place(&transfer.to, target, size, ANYWHERE));
	TRY(find_place(&transfer.from, origin, size, ANYWHERE));
	if (!transfer.to.memory || !transfer.from.memory)
		return complain(CUDA_ERROR_INVALID_VALUE,
				"pageable memory in a graph is not simulated");
	REQUIRE(!transfer.to.memory->read_only);
	if (target - origin < size || origin - target < size)
		return complain(CUDA_ERROR_INVALID_VALUE, "the two ranges overlap");
	if (stream)
		submit_transfer(stream, duplicate(&transfer, sizeof(transfer)));
	return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream handle)
{
	ENTER_CURRENT();
	return copy(&call, to, ANYWHERE, from, ANYWHERE, size, handle);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream handle)
{
	ENTER_CURRENT();
	return copy(&call, to, DEVICE, (uintptr_t)from, HOST, size, handle);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream handle)
{
	ENTER_CURRENT();
	return copy(&call, (uintptr_t)to, HOST, from, DEVICE, size, handle);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream handle)
{
	ENTER_CURRENT();
	return copy(&call, to, DEVICE, from, DEVICE, size, handle);
}

static CUresult check_owner(CUdeviceptr address, CUcontext handle)
{
	const struct context *context = object_find(CONTEXT, (uintptr_t)handle);
	const struct memory *memory = memory_find(address, 1);

	if (!context)
		return CUDA_ERROR_INVALID_CONTEXT;
	REQUIRE(!memory || memory->portable || memory->object.context == context);
	return CUDA_SUCCESS;
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
			   CUcontext from_context, size_t size, CUstream handle)
{
	ENTER_CURRENT();
	TRY(check_owner(to, to_context));
	TRY(check_owner(from, from_context));
	return copy(&call, to, DEVICE, from, DEVICE, size, handle);
}

static CUresult fill(struct call *call, CUdeviceptr address, uint32_t pattern, size_t pattern_size,
		     size_t count, CUstream handle)
{
	struct transfer transfer = { .pattern = pattern, .pattern_size = pattern_size };
	struct stream *stream;

	TRY(find_stream(call, handle, &stream));
	if (!count)
		return CUDA_SUCCESS;
	REQUIRE(address % pattern_size == 0 &&
		!__builtin_mul_overflow(count, pattern_size, &transfer.size));
	TRY(find_place(&transfer.to, address, transfer.size, DEVICE));
	REQUIRE(transfer.to.memory && can_reach(call->context, transfer.to.memory) &&
		!transfer.to.memory->read_only);
	submit_transfer(stream, duplicate(&transfer, sizeof(transfer)));
	return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream handle)
{
	ENTER_CURRENT();
	return fill(&call, to, value, sizeof(value), count, handle);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream handle)
{
	ENTER_CURRENT();
	return fill(&call, to, value, sizeof(value), count, handle);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned int value, size_t count, CUstream handle)
{
	ENTER_CURRENT();
	return fill(&call, to, value, sizeof(value), count, handle);
}
