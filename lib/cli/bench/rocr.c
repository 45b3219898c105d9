// SPDX-License-Identifier: MIT
/* One launch through AMD's ROCr. The declarations follow its hsa.h and hsa_ext_amd.h. */
#include <stdio.h>
#include <string.h>

#include "peer.h"

enum {
	AGENT_INFO_DEVICE = 17,
	AGENT_INFO_BDFID = 0xa006,
	AGENT_INFO_DOMAIN = 0xa00f,
	DEVICE_TYPE_GPU = 1,
	POOL_INFO_SEGMENT = 0,
	POOL_INFO_GLOBAL_FLAGS = 1,
	SEGMENT_GLOBAL = 0,
	POOL_FLAG_KERNARG = 1,
	PROFILE_FULL = 1,
	SYMBOL_INFO_KERNEL_OBJECT = 22,
	QUEUE_TYPE_SINGLE = 1,
	CONDITION_EQUAL = 0,
	WAIT_ACTIVE = 1,
	/* A dispatch of one dimension, which acquires and releases for the whole system. */
	DISPATCH_HEADER = 2 | 2 << 9 | 2 << 11 | 1 << 16,
};

#define QUEUE_PACKETS 64

struct packet {
	uint32_t header;
	uint16_t block[4];
	uint32_t threads[3], private_bytes, shared_bytes;
	uint64_t kernel;
	const void *args;
	uint64_t reserved, done;
};

struct queue {
	uint32_t type, features;
	struct packet *packets;
	uint64_t doorbell;
};

struct memory {
	/* The explicit arguments, then the hidden ones of code object 5. */
	const float *a, *b;
	float *sum;
	uint32_t count, padding;
	uint32_t grid[3];
	uint16_t block[3];
	uint8_t rest[256];

	float terms[2 * BENCH_THREADS], sums[BENCH_THREADS];
};

typedef int visitor(uint64_t handle, void *context);

/* clang-format off */
#define ENTRY_POINTS(X) \
	X(int, init, (void)) \
	X(int, status_string, (int, const char **)) \
	X(int, iterate_agents, (visitor *, void *)) \
	X(int, agent_get_info, (uint64_t, int, void *)) \
	X(int, amd_agent_iterate_memory_pools, (uint64_t, visitor *, void *)) \
	X(int, amd_memory_pool_get_info, (uint64_t, int, void *)) \
	X(int, amd_memory_pool_allocate, (uint64_t, size_t, uint32_t, void **)) \
	X(int, amd_agents_allow_access, (uint32_t, const uint64_t *, const void *, const void *)) \
	X(int, code_object_reader_create_from_memory, (const void *, size_t, uint64_t *)) \
	X(int, executable_create_alt, (int, int, const char *, uint64_t *)) \
	X(int, executable_load_agent_code_object, (uint64_t, uint64_t, uint64_t, const char *, void *)) \
	X(int, executable_freeze, (uint64_t, const char *)) \
	X(int, executable_get_symbol_by_name, (uint64_t, const char *, const uint64_t *, uint64_t *)) \
	X(int, executable_symbol_get_info, (uint64_t, int, void *)) \
	X(int, queue_create, (uint64_t, uint32_t, uint32_t, void *, void *, uint32_t, uint32_t, struct queue **)) \
	X(uint64_t, queue_add_write_index_relaxed, (const struct queue *, uint64_t)) \
	X(int, signal_create, (int64_t, uint32_t, const uint64_t *, uint64_t *)) \
	X(void, signal_store_screlease, (uint64_t, int64_t)) \
	X(int64_t, signal_wait_scacquire, (uint64_t, int, int64_t, uint64_t, int))
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration */
#define DECLARE(result, name, parameters) result(*name) parameters;
#define SYMBOL(result, name, parameters)  { "hsa_" #name, (void *)&hsa.name },
#define HSA(function, ...)		  check(hsa.function(__VA_ARGS__), "hsa_" #function)

static struct {
	ENTRY_POINTS(DECLARE)
} hsa;

struct found {
	const char *bus;
	uint64_t gpu, pool;
};

static int check(int status, const char *call)
{
	const char *text = "an unknown error";

	if (!status)
		return EXIT_DONE;
	hsa.status_string(status, &text);
	return cli_fail("%s gave %s", call, text);
}

static int note_pool(uint64_t pool, void *context)
{
	uint32_t segment = 0, flags = 0;
	struct found *found = context;

	if (!hsa.amd_memory_pool_get_info(pool, POOL_INFO_SEGMENT, &segment) &&
	    segment == SEGMENT_GLOBAL &&
	    !hsa.amd_memory_pool_get_info(pool, POOL_INFO_GLOBAL_FLAGS, &flags) &&
	    flags & POOL_FLAG_KERNARG && !found->pool)
		found->pool = pool;
	return 0;
}

/* A partition has its number for a function, so that is not compared. */
static int note_agent(uint64_t agent, void *context)
{
	uint32_t type = 0, domain = 0, place = 0;
	struct found *found = context;
	int status = hsa.agent_get_info(agent, AGENT_INFO_DEVICE, &type);
	char slot[32];

	if (status || type != DEVICE_TYPE_GPU)
		return status ?: hsa.amd_agent_iterate_memory_pools(agent, note_pool, found);
	hsa.agent_get_info(agent, AGENT_INFO_DOMAIN, &domain);
	hsa.agent_get_info(agent, AGENT_INFO_BDFID, &place);
	snprintf(slot, sizeof(slot), "%04x:%02x:%02x.", domain, place >> 8 & 0xff,
		 place >> 3 & 0x1f);
	if (!found->gpu && !strncmp(found->bus, slot, strlen(slot)))
		found->gpu = agent;
	return 0;
}

static int load_kernel(uint64_t gpu, const char *architecture, uint64_t *kernel)
{
	uint64_t reader, executable, symbol;
	const void *object;
	size_t bytes;

	if (bench_amd_object(architecture, &object, &bytes) ||
	    HSA(code_object_reader_create_from_memory, object, bytes, &reader) ||
	    HSA(executable_create_alt, PROFILE_FULL, 0, NULL, &executable) ||
	    HSA(executable_load_agent_code_object, executable, gpu, reader, NULL, NULL) ||
	    HSA(executable_freeze, executable, NULL) ||
	    HSA(executable_get_symbol_by_name, executable, BENCH_KERNEL_NAME ".kd", &gpu, &symbol))
		return EXIT_FAILED;
	return HSA(executable_symbol_get_info, symbol, SYMBOL_INFO_KERNEL_OBJECT, kernel);
}

static int dispatch(uint64_t gpu, struct packet *packet)
{
	struct queue *queue;
	uint64_t index;

	if (HSA(queue_create, gpu, QUEUE_PACKETS, QUEUE_TYPE_SINGLE, NULL, NULL, UINT32_MAX,
		UINT32_MAX, &queue) ||
	    HSA(signal_create, 1, 0, NULL, &packet->done))
		return EXIT_FAILED;
	index = hsa.queue_add_write_index_relaxed(queue, 1);
	packet->header = queue->packets[index].header;
	queue->packets[index] = *packet;
	__atomic_store_n(&queue->packets[index].header, DISPATCH_HEADER, __ATOMIC_RELEASE);
	hsa.signal_store_screlease(queue->doorbell, index);
	while (hsa.signal_wait_scacquire(packet->done, CONDITION_EQUAL, 0, UINT64_MAX, WAIT_ACTIVE))
		;
	return EXIT_DONE;
}

int bench_rocr_add(const char *bus, const char *architecture)
{
	static const char *const files[] = { "libhsa-runtime64.so.1", NULL };
	static const struct bench_symbol symbols[] = { ENTRY_POINTS(SYMBOL) };
	struct packet packet = { .block = { BENCH_THREADS, 1, 1 },
				 .threads = { BENCH_THREADS, 1, 1 } };
	struct found found = { .bus = bus };
	struct memory *memory;

	if (bench_load(files, symbols, ARRAY_SIZE(symbols)) || check(hsa.init(), "hsa_init") ||
	    HSA(iterate_agents, note_agent, &found))
		return EXIT_FAILED;
	if (!found.gpu || !found.pool)
		return cli_fail("ROCr does not find the GPU at %s", bus);
	if (load_kernel(found.gpu, architecture, &packet.kernel) ||
	    HSA(amd_memory_pool_allocate, found.pool, sizeof(*memory), 0, (void **)&memory) ||
	    HSA(amd_agents_allow_access, 1, &found.gpu, NULL, memory))
		return EXIT_FAILED;
	*memory = (struct memory){
		.a = memory->terms,
		.b = memory->terms + BENCH_THREADS,
		.sum = memory->sums,
		.count = BENCH_THREADS,
		.grid = { 1, 1, 1 },
		.block = { BENCH_THREADS, 1, 1 },
	};
	bench_set_terms(memory->terms, memory->sums);
	packet.args = memory;
	if (dispatch(found.gpu, &packet))
		return EXIT_FAILED;
	return bench_sums_are_right(memory->sums) ? EXIT_DONE : cli_fail("the sums are wrong");
}
