// SPDX-License-Identifier: MIT
/* Buffers, copies and fills. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "metal/internal.h"

#define BUFFER_ALIGNMENT    256
#define TRANSFER_THREADS    256
#define TRANSFER_BLOCKS_MAX 4096

/* Queues order their own work. Metal's tracking would also order queues that share a buffer. */
#define PRIVATE (MTLResourceStorageModePrivate | MTLResourceHazardTrackingModeUntracked)
#define SHARED	(MTLResourceStorageModeShared | MTLResourceHazardTrackingModeUntracked)

/* For a fill whose pattern has unequal bytes, and for ranges that a blit cannot take. */
static const char transfer_source[] =
	"struct job { ulong to; ulong from; ulong bytes; ulong pattern; };\n"
	"kernel void copy_bytes(constant job &work [[buffer(0)]], device uchar *to [[buffer(1)]],\n"
	"	const device uchar *from [[buffer(2)]],\n"
	"	uint first [[thread_position_in_grid]], uint step [[threads_per_grid]])\n"
	"{\n"
	"	for (ulong i = first; i < work.bytes; i += step)\n"
	"		to[work.to + i] = from[work.from + i];\n"
	"}\n"
	"kernel void fill_bytes(constant job &work [[buffer(0)]], device uchar *to [[buffer(1)]],\n"
	"	uint first [[thread_position_in_grid]], uint step [[threads_per_grid]])\n"
	"{\n"
	"	for (ulong i = first; i < work.bytes; i += step)\n"
	"		to[work.to + i] = uchar(work.pattern >> (i % 4 * 8));\n"
	"}\n";

struct job {
	uint64_t to, from, bytes, pattern;
};

int metal_make_transfer_kernels(struct metal_device *device)
{
	id library = NULL, reflection;
	int err = metal_compile(device->device, transfer_source, &library);

	if (!err)
		err = metal_make_pipeline(device->device, library, "copy_bytes",
					  &device->copy_pipeline, &reflection);
	if (!err)
		err = metal_make_pipeline(device->device, library, "fill_bytes",
					  &device->fill_pipeline, &reflection);
	metal_release(library);
	return err ? error_prefix(err == -ENOMEM ? err : -EIO, "cannot build rig's own kernels") :
		     0;
}

static size_t whole_pages(size_t bytes)
{
	return align_up(bytes, sysconf(_SC_PAGESIZE));
}

/* Pinned memory is rig's own, so that each GPU can have an MTLBuffer of it. */
static id wrap_pinned(id device, const struct rig_buffer *buffer)
{
	return mtl_wrap_memory(device, buffer->host, whole_pages(buffer->bytes), SHARED, NULL);
}

static id new_buffer(id device, struct rig_buffer *buffer)
{
	void *pages;

	if (buffer->memory != RIG_MEMORY_PINNED)
		return mtl_new_buffer(device, align_up(buffer->bytes, BUFFER_ALIGNMENT),
				      buffer->memory == RIG_MEMORY_DEVICE ? PRIVATE : SHARED);
	pages = mmap(NULL, buffer->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
	if (pages == MAP_FAILED)
		return NULL;
	buffer->host = pages;
	return wrap_pinned(device, buffer);
}

int metal_buffer_create(struct rig_buffer *buffer)
{
	AUTORELEASE_POOL;
	id device = metal_device_of(buffer->device)->device;
	uint64_t limit = align_down(mtl_max_buffer(device), sysconf(_SC_PAGESIZE));

	if (buffer->bytes > limit)
		return error_set(
			-ENOMEM,
			"out of memory: a buffer of this GPU has at most %" PRIu64 " bytes", limit);
	buffer->priv = new_buffer(device, buffer);
	if (!buffer->priv) {
		if (buffer->host)
			munmap(buffer->host, buffer->bytes);
		return error_set(-ENOMEM, "out of memory, with %" PRIu64 " bytes in use",
				 mtl_allocated(device));
	}
	buffer->address = mtl_gpu_address(buffer->priv);
	if (buffer->memory == RIG_MEMORY_MAPPED)
		buffer->host = mtl_contents(buffer->priv);
	return 0;
}

/* Nobody has waited for a lost device's work, which may yet write to the pages. */
void metal_buffer_free(struct rig_buffer *buffer)
{
	metal_release(buffer->priv);
	if (buffer->memory == RIG_MEMORY_PINNED && !buffer->device->lost)
		munmap(buffer->host, buffer->bytes);
}

/* A resource belongs to one MTLDevice, which two opens of one GPU share. */
static bool is_own(const struct rig_device *device, const struct rig_buffer *buffer)
{
	return metal_device_of(device)->device == metal_device_of(buffer->device)->device;
}

bool metal_can_copy(struct rig_device *device, const struct rig_buffer *buffer)
{
	return is_own(device, buffer) || buffer->memory == RIG_MEMORY_PINNED;
}

/* The caller releases it. */
static id reach(const struct rig_device *device, const struct rig_buffer *buffer)
{
	return is_own(device, buffer) ? ns_retain(buffer->priv) :
					wrap_pinned(metal_device_of(device)->device, buffer);
}

/* A fill has no @from. */
static int run_job(struct rig_queue *queue, id to, id from, const struct job *job)
{
	const struct metal_device *device = metal_device_of(queue->device);
	id pipeline = from ? device->copy_pipeline : device->fill_pipeline, encoder;
	uint64_t threads = MIN(mtl_max_threads(pipeline), TRANSFER_THREADS);
	uint64_t blocks = MIN(divide_up(job->bytes, threads), TRANSFER_BLOCKS_MAX);
	int err = metal_encoder(queue, PASS_COMPUTE, &encoder);

	if (err)
		return err;
	mtl_set_pipeline(encoder, pipeline);
	mtl_set_bytes(encoder, job, sizeof(*job), 0);
	mtl_set_buffer(encoder, to, 0, 1);
	if (from)
		mtl_set_buffer(encoder, from, 0, 2);
	mtl_dispatch(encoder, (struct mtl_size){ blocks, 1, 1 },
		     (struct mtl_size){ threads, 1, 1 });
	return 0;
}

static bool can_blit(const struct rig_queue *queue, const struct job *job)
{
	return !((job->to | job->from | job->bytes) %
		 metal_device_of(queue->device)->blit_alignment);
}

static int encode_copy(struct rig_queue *queue, id to, id from, const struct job *job)
{
	id encoder;
	int err;

	if (!to || !from)
		return error_set(-ENOMEM, "Metal cannot map another GPU's pinned memory");
	if (!can_blit(queue, job))
		return run_job(queue, to, from, job);
	err = metal_encoder(queue, PASS_BLIT, &encoder);
	if (!err)
		mtl_copy(encoder, from, job->from, to, job->to, job->bytes);
	return err;
}

int metal_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	       const struct rig_buffer *from, size_t from_offset, size_t bytes)
{
	AUTORELEASE_POOL;
	const struct job job = { .to = to_offset, .from = from_offset, .bytes = bytes };
	id target = reach(queue->device, to), source = reach(queue->device, from);
	int err = encode_copy(queue, target, source, &job);

	ns_release(source);
	ns_release(target);
	return err;
}

int metal_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	       uint32_t pattern, size_t pattern_bytes)
{
	AUTORELEASE_POOL;
	struct job job = { .to = offset, .bytes = bytes };
	id encoder;
	int err;

	for (size_t width = pattern_bytes; width < sizeof(pattern); width *= 2)
		pattern |= pattern << 8 * width;
	job.pattern = pattern;
	if (pattern != (uint8_t)pattern * 0x01010101u || !can_blit(queue, &job))
		return run_job(queue, buffer->priv, NULL, &job);
	err = metal_encoder(queue, PASS_BLIT, &encoder);
	if (!err)
		mtl_fill(encoder, buffer->priv, (struct ns_range){ offset, bytes }, pattern);
	return err;
}
