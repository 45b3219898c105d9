// SPDX-License-Identifier: MIT
/* A program that owns cards, for the guest's tests. Usage: owner SCENARIO GPU [OTHER_GPU] */
#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <rig/rig.h>

#include "cli/check/kernels.h"
#include "core/clock.h"
#include "core/util.h"
#include "sim/guest/simctl.h"

#define WORDS	   64
#define UNMAPPED   0x12345678000
#define BUFFER_MAX 4096

#define expect(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define must(call)	  expect(!(call))

static const char *names[2];

static _Noreturn void fail(int line, const char *condition)
{
	fprintf(stderr, "owner.c:%d: not so: %s: %s\n", line, condition, rig_error_message());
	exit(1);
}

static struct rig_device *open_gpu(const char *name, uint64_t hang_timeout_ns)
{
	const struct rig_open_options options = { .size = sizeof(options),
						  .hang_timeout_ns = hang_timeout_ns };
	struct rig_device *device;

	if (rig_open(name, &options, &device)) {
		fprintf(stderr, "%s\n", rig_error_message());
		exit(1);
	}
	return device;
}

static const char *bus_of(struct rig_device *device)
{
	return rig_device_get_info(device)->gpu->bus;
}

static struct rig_buffer *alloc(struct rig_device *device, enum rig_memory memory, size_t bytes)
{
	struct rig_buffer *buffer;

	must(rig_buffer_alloc(device, memory, bytes, &buffer));
	return buffer;
}

static struct rig_kernel *find_kernel(struct rig_device *device, const char *name)
{
	struct rig_program *program;
	struct rig_kernel *kernel;

	must(rig_program_load_file(device, "lib/cli/check/kernels.fatbin", &program));
	must(rig_program_kernel(program, name, &kernel));
	return kernel;
}

static void launch(struct rig_queue *queue, struct rig_kernel *kernel, uint32_t threads,
		   const struct rig_arg *args, size_t arg_count)
{
	const struct rig_launch_config launch = { .size = sizeof(launch),
						  .grid = { 1, 1, 1 },
						  .block = { threads, 1, 1 },
						  .args = args,
						  .arg_count = arg_count };

	must(rig_launch(queue, kernel, &launch, NULL));
}

static void launch_step(struct rig_queue *queue, struct rig_kernel *step, struct rig_arg place)
{
	uint32_t addend = 5;
	const struct rig_arg args[] = { place, place, rig_arg_value(&addend, sizeof(addend)) };

	launch(queue, step, WORDS, args, ARRAY_SIZE(args));
}

/* A kernel on @queue changes words of @buffer, which @owner's queue writes and reads. */
static void expect_step(struct rig_queue *queue, struct rig_kernel *step, struct rig_device *owner,
			struct rig_buffer *buffer, size_t offset)
{
	uint32_t words[WORDS];

	for (uint32_t i = 0; i < WORDS; i++)
		words[i] = i * 3;
	must(rig_write(rig_device_queue(owner), buffer, offset, words, sizeof(words)));
	must(rig_device_finish(owner));
	launch_step(queue, step, rig_arg_buffer(buffer, offset));
	must(rig_queue_finish(queue));
	must(rig_read(rig_device_queue(owner), buffer, offset, words, sizeof(words)));
	for (uint32_t i = 0; i < WORDS; i++)
		expect(words[i] == i * 3 * STEP_FACTOR + 5 + i);
}

static void expect_working(struct rig_device *device, struct rig_buffer *buffer, size_t offset)
{
	expect_step(rig_device_queue(device), find_kernel(device, "step"), device, buffer, offset);
}

static void compute_and_close(struct rig_device *device)
{
	expect_working(device, alloc(device, RIG_MEMORY_DEVICE, KIB(4)), 0);
	rig_close(device);
}

static void compute(void)
{
	compute_and_close(open_gpu(names[0], 0));
}

/* Prints the cause. The other GPU, if there is one, is open meanwhile and must not notice. */
static void lose(uint64_t hang_timeout_ns, void (*harm)(struct rig_device *device))
{
	struct rig_device *other = names[1] ? open_gpu(names[1], 0) : NULL;
	struct rig_device *device = open_gpu(names[0], hang_timeout_ns);

	harm(device);
	expect(rig_device_finish(device) == -ENODEV);
	puts(rig_error_message());
	expect(rig_device_status(device) == -ENODEV);
	rig_close(device);
	if (other)
		compute_and_close(other);
}

static void touch_unmapped_memory(struct rig_device *device)
{
	uint64_t address = UNMAPPED;

	launch_step(rig_device_queue(device), find_kernel(device, "step"),
		    rig_arg_value(&address, sizeof(address)));
}

static void start_endless_kernel(struct rig_device *device)
{
	struct rig_buffer *buffer = alloc(device, RIG_MEMORY_PINNED, sizeof(struct gate));
	volatile struct gate *gate = rig_buffer_host(buffer);
	struct rig_arg arg = rig_arg_buffer(buffer, 0);

	*gate = (struct gate){ 0 };
	launch(rig_device_queue(device), find_kernel(device, "wait_for_host"), 1, &arg, 1);
	for (int i = 0; i < 6000 && !gate->entered; i++)
		clock_sleep_ns(10 * NS_PER_MS);
	expect(gate->entered);
}

static void go_silent_in_a_kernel(struct rig_device *device)
{
	char reply[256];

	start_endless_kernel(device);
	expect(simctl(reply, sizeof(reply), "%s unreadable", bus_of(device)));
}

static void fault(void)
{
	lose(0, touch_unmapped_memory);
}

static void endless(void)
{
	lose(2 * NS_PER_S, start_endless_kernel);
}

static void vanish(void)
{
	lose(0, go_silent_in_a_kernel);
}

/* Prints the runlist and the channel of a running kernel, and waits to be killed. */
static void linger(void)
{
	struct rig_device *device = open_gpu(names[0], 0);
	uintptr_t channel, runlist;

	start_endless_kernel(device);
	must(rig_queue_native(rig_device_queue(device), RIG_NATIVE_NV_RUNLIST, &runlist));
	must(rig_queue_native(rig_device_queue(device), RIG_NATIVE_NV_CHANNEL, &channel));
	printf("%u %u\n", (unsigned int)runlist, (unsigned int)channel);
	fflush(stdout);
	sleep(120);
}

/* A child that outlives the device neither keeps the card nor disturbs it. */
static void forks(void)
{
	struct rig_device *device = open_gpu(names[0], 0);
	int ends[2], status;
	char byte;

	must(pipe(ends));
	if (!fork()) {
		close(ends[1]);
		expect(read(ends[0], &byte, 1) == 0 && rig_device_status(device) == -ENODEV);
		rig_close(device);
		_exit(0);
	}
	compute_and_close(device);
	device = open_gpu(names[0], 0);
	close(ends[1]);
	expect(wait(&status) > 0 && !status);
	compute_and_close(device);
}

/* With a small BAR: fills it, and maps pages until one's table has gone through PRAMIN. */
static void crowd(void)
{
	uint8_t *pages = mmap(NULL, BUFFER_MAX * KIB(4), PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct rig_device *device = open_gpu(names[0], 0);
	struct rig_kernel *step = find_kernel(device, "step");
	uint64_t mapped_bytes = 0, writes = 0;
	struct rig_buffer *buffer = alloc(device, RIG_MEMORY_DEVICE, KIB(4));

	expect_step(rig_device_queue(device), step, device, buffer, 0);
	for (size_t bytes = MIB(64); bytes >= MIB(2); bytes /= 2)
		while (!rig_buffer_alloc(device, RIG_MEMORY_MAPPED, bytes, &buffer))
			mapped_bytes += bytes;
	puts(rig_error_message());
	expect(mapped_bytes > MIB(128) && mapped_bytes < MIB(256));

	for (size_t i = 0; writes < KIB(4) / sizeof(uint32_t); i += 64) {
		expect(i < BUFFER_MAX);
		writes = simctl_counter(bus_of(device), "bar_writes");
		for (size_t j = i; j < i + 64; j++)
			must(rig_buffer_register(device, pages + j * KIB(4), KIB(4), &buffer));
		writes = simctl_counter(bus_of(device), "bar_writes") - writes;
	}
	expect_step(rig_device_queue(device), step, device, buffer, 0);
	rig_close(device);
}

/* One buffer of nearly all VRAM, around a hole and across the end of a small BAR; twice. */
static void fill(void)
{
	struct rig_device *device = open_gpu(names[0], 0);
	size_t bytes = rig_device_get_info(device)->gpu->memory_bytes;
	struct rig_buffer *buffer = alloc(device, RIG_MEMORY_DEVICE, GIB(1));

	alloc(device, RIG_MEMORY_DEVICE, MIB(64));
	rig_buffer_free(buffer);
	expect(rig_buffer_alloc(device, RIG_MEMORY_DEVICE, bytes, &buffer) == -ENOMEM);
	bytes -= MIB(512);
	for (int round = 0; round < 2; round++) {
		buffer = alloc(device, RIG_MEMORY_DEVICE, bytes);
		expect_working(device, buffer, 0);
		expect_working(device, buffer, bytes - KIB(4));
		rig_buffer_free(buffer);
	}
	rig_close(device);
}

/* Each has a context of its own, and channel ids and VRAM come round again. */
static void slices(void)
{
	const struct rig_queue_options options = { .size = sizeof(options),
						   .time_slice_ns = 4 * NS_PER_MS };
	struct rig_device *device = open_gpu(names[0], 0);
	struct rig_buffer *buffer = alloc(device, RIG_MEMORY_DEVICE, KIB(4));
	struct rig_kernel *step = find_kernel(device, "step");

	for (int round = 0; round < 3; round++) {
		struct rig_queue *queue;

		must(rig_queue_create(device, &options, &queue));
		expect_step(queue, step, device, buffer, 0);
		rig_queue_free(queue);
	}
	rig_close(device);
}

/* Prints whether the first GPU's kernels reach the second's VRAM. Copies work either way. */
static void peers(void)
{
	struct rig_device *first = open_gpu(names[0], 0), *second = open_gpu(names[1], 0);
	struct rig_buffer *near = alloc(first, RIG_MEMORY_DEVICE, KIB(4));
	struct rig_buffer *far = alloc(second, RIG_MEMORY_DEVICE, KIB(4));
	struct rig_queue *queue = rig_device_queue(first);
	char text[] = "from one card to another", copy[sizeof(text)];
	int err = rig_device_enable_peer(first, second);

	expect(!err || err == -EOPNOTSUPP);
	puts(err ? "through the host" : "directly");
	must(rig_write(queue, near, 0, text, sizeof(text)));
	must(rig_copy(queue, far, 0, near, 0, sizeof(text), NULL));
	must(rig_queue_finish(queue));
	must(rig_read(rig_device_queue(second), far, 0, copy, sizeof(copy)));
	expect(!strcmp(text, copy));
	if (!err)
		expect_step(queue, find_kernel(first, "step"), second, far, 0);
	rig_close(second);
	compute_and_close(first);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "compute", compute }, { "fault", fault },   { "endless", endless },
		{ "vanish", vanish },	{ "linger", linger }, { "crowd", crowd },
		{ "fill", fill },	{ "slices", slices }, { "peers", peers },
		{ "forks", forks },
	};

	for (size_t i = 0; argc >= 3 && i < ARRAY_SIZE(scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			names[0] = argv[2];
			names[1] = argv[3];
			scenarios[i].run();
			return 0;
		}
	}
	fprintf(stderr, "usage: owner SCENARIO GPU [OTHER_GPU]\n");
	return 2;
}
