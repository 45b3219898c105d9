// SPDX-License-Identifier: MIT
/*
 * add OBJECT KERNEL A B SUM [astray]: adds two files of floats with AMD's own runtime, on its last
 * GPU, and prints that GPU's name. With `astray` the kernel is given a wild address for the sums.
 */
#include <fcntl.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define GROUP	     256
#define WILD_ADDRESS 0x123456000

#define MUST(call) must(call, #call)

struct agent {
	hsa_agent_t agent;
	hsa_amd_memory_pool_t pool;
};

/* The explicit ones, then code object 5's hidden ones. */
struct arguments {
	const void *a, *b;
	void *sum;
	uint32_t count, padding;
	uint32_t groups[3];
	uint16_t threads[3];
	uint8_t rest[256];
};

static struct agent cpu, gpu;

static void must(hsa_status_t status, const char *what)
{
	const char *text = "";

	if (status == HSA_STATUS_SUCCESS)
		return;
	hsa_status_string(status, &text);
	fprintf(stderr, "%s: %s\n", what, text);
	exit(1);
}

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *data)
{
	struct agent *agent = data;
	uint32_t wanted = agent == &cpu ? HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT :
					  HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
	hsa_amd_segment_t segment;
	uint32_t flags;

	MUST(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
	MUST(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
	if (segment == HSA_AMD_SEGMENT_GLOBAL && flags & wanted)
		agent->pool = pool;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t note_agent(hsa_agent_t found, void *data)
{
	hsa_device_type_t type;
	struct agent *agent;

	(void)data;
	MUST(hsa_agent_get_info(found, HSA_AGENT_INFO_DEVICE, &type));
	agent = type == HSA_DEVICE_TYPE_GPU ? &gpu : &cpu;
	agent->agent = found;
	return hsa_amd_agent_iterate_memory_pools(found, note_pool, agent);
}

static void *allocate(const struct agent *agent, size_t bytes)
{
	void *memory;

	MUST(hsa_amd_memory_pool_allocate(agent->pool, bytes, 0, &memory));
	MUST(hsa_amd_agents_allow_access(1, &gpu.agent, NULL, memory));
	return memory;
}

static void await(hsa_signal_t signal)
{
	while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED))
		;
	MUST(hsa_signal_destroy(signal));
}

static void copy(void *to, const struct agent *receiver, const void *from,
		 const struct agent *sender, size_t bytes)
{
	hsa_signal_t done;

	MUST(hsa_signal_create(1, 0, NULL, &done));
	MUST(hsa_amd_memory_async_copy(to, receiver->agent, from, sender->agent, bytes, 0, NULL,
				       done));
	await(done);
}

static void *upload(const char *path, size_t *bytes)
{
	int file = open(path, O_RDONLY);
	void *staged, *buffer;
	struct stat status;

	must(file < 0 || fstat(file, &status) ? HSA_STATUS_ERROR_INVALID_FILE : HSA_STATUS_SUCCESS,
	     path);
	*bytes = status.st_size;
	staged = allocate(&cpu, *bytes);
	buffer = allocate(&gpu, *bytes);
	must(read(file, staged, *bytes) == status.st_size ? HSA_STATUS_SUCCESS :
							    HSA_STATUS_ERROR_INVALID_FILE,
	     path);
	close(file);
	copy(buffer, &gpu, staged, &cpu, *bytes);
	return buffer;
}

static void download(const char *path, const void *buffer, size_t bytes)
{
	void *staged = allocate(&cpu, bytes);
	FILE *file = fopen(path, "wb");

	copy(staged, &cpu, buffer, &gpu, bytes);
	must(file && fwrite(staged, bytes, 1, file) && !fclose(file) ?
		     HSA_STATUS_SUCCESS :
		     HSA_STATUS_ERROR_INVALID_FILE,
	     path);
}

static void load(const char *path, const char *name, hsa_kernel_dispatch_packet_t *packet)
{
	hsa_code_object_reader_t reader;
	hsa_executable_symbol_t kernel;
	hsa_executable_t executable;
	char symbol[128];

	snprintf(symbol, sizeof(symbol), "%s.kd", name);
	MUST(hsa_code_object_reader_create_from_file(open(path, O_RDONLY), &reader));
	MUST(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
				       NULL, &executable));
	MUST(hsa_executable_load_agent_code_object(executable, gpu.agent, reader, NULL, NULL));
	MUST(hsa_executable_freeze(executable, NULL));
	MUST(hsa_executable_get_symbol_by_name(executable, symbol, &gpu.agent, &kernel));
	MUST(hsa_executable_symbol_get_info(kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
					    &packet->kernel_object));
	MUST(hsa_executable_symbol_get_info(kernel,
					    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
					    &packet->private_segment_size));
}

static void launch(hsa_kernel_dispatch_packet_t *packet)
{
	uint16_t header = HSA_PACKET_TYPE_KERNEL_DISPATCH |
			  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
			  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
	hsa_kernel_dispatch_packet_t *slot;
	hsa_queue_t *queue;
	uint64_t index;

	MUST(hsa_queue_create(gpu.agent, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, UINT32_MAX,
			      UINT32_MAX, &queue));
	MUST(hsa_signal_create(1, 0, NULL, &packet->completion_signal));
	index = hsa_queue_add_write_index_relaxed(queue, 1);
	slot = (hsa_kernel_dispatch_packet_t *)queue->base_address + index % queue->size;
	*slot = *packet;
	__atomic_store_n(&slot->header, header, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, index);
	await(packet->completion_signal);
	MUST(hsa_queue_destroy(queue));
}

int main(int argc, char **argv)
{
	hsa_kernel_dispatch_packet_t packet = {
		.header = HSA_PACKET_TYPE_INVALID,
		.setup = 1,
		.workgroup_size_x = GROUP,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_y = 1,
		.grid_size_z = 1,
	};
	struct arguments *arguments;
	uint32_t units;
	char name[64];
	size_t bytes;

	if (argc < 6)
		return 2;
	MUST(hsa_init());
	MUST(hsa_iterate_agents(note_agent, NULL));
	MUST(hsa_agent_get_info(gpu.agent, HSA_AGENT_INFO_NAME, name));
	MUST(hsa_agent_get_info(gpu.agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT,
				&units));
	printf("%s, %u compute units\n", name, units);

	load(argv[1], argv[2], &packet);
	arguments = allocate(&cpu, sizeof(*arguments));
	*arguments = (struct arguments){ .a = upload(argv[3], &bytes),
					 .threads = { GROUP, 1, 1 },
					 .groups = { 0, 1, 1 } };
	arguments->b = upload(argv[4], &bytes);
	arguments->sum = argc > 6 ? (void *)WILD_ADDRESS : allocate(&gpu, bytes);
	arguments->count = bytes / sizeof(float);
	arguments->groups[0] = (arguments->count + GROUP - 1) / GROUP;
	packet.grid_size_x = arguments->groups[0] * GROUP;
	packet.kernarg_address = arguments;
	launch(&packet);
	download(argv[5], arguments->sum, bytes);
	MUST(hsa_shut_down());
	return 0;
}
