// SPDX-License-Identifier: MIT
/* Methods and descriptor fields are from open-gpu-doc's class headers. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define KERNELS	      "selftests/sim-nv/kernels.fatbin"
#define SHARED_WINDOW 0x700000000000ull
#define LOCAL_WINDOW  0x710000000000ull
#define STACK_TOP     0xfffdc0
#define MAX_TURNS     20

const struct nvhost_chip *chip;
struct nvhost *gpu;
struct queue queues[3];
char complaint[400];

static _Alignas(4096) uint8_t video[VIDEO_END - RING], host[HOST_END - HOST], local[NVHOST_PAGE];
static _Alignas(8) uint8_t fatbin[128 << 10];
static uint64_t clock_ticks;

uint32_t *words(uint64_t address)
{
	return (uint32_t *)(address < HOST ? video + (address - RING) : host + (address - HOST));
}

static enum nvhost_translation translate(void *owner, void *context, uint64_t address, bool write,
					 struct nvhost_place *place)
{
	(void)owner, (void)context;
	if (write && address >= CODE && address < VIDEO_END)
		return NVHOST_READ_ONLY;
	if (address >= RING && address < VIDEO_END)
		*place = (struct nvhost_place){ NVHOST_VRAM, address, (uint8_t *)words(address) };
	else if (address >= HOST && address < HOST_END)
		*place = (struct nvhost_place){ NVHOST_SYSTEM, address, NULL };
	else if (address >= LOCAL && address < LOCAL_END)
		*place = (struct nvhost_place){ NVHOST_VRAM, address, local };
	else
		return NVHOST_NO_PTE;
	return NVHOST_MAPPED;
}

static void read_host(void *owner, struct nvhost_place from, void *data, size_t size)
{
	(void)owner;
	memcpy(data, host + (from.address - HOST), size);
}

static void write_host(void *owner, struct nvhost_place to, const void *data, size_t size)
{
	(void)owner;
	memcpy(host + (to.address - HOST), data, size);
}

static uint64_t read_clock(void *owner)
{
	(void)owner;
	return clock_ticks;
}

static void complain(void *owner, const char *message)
{
	(void)owner;
	if (!complaint[0])
		snprintf(complaint, sizeof(complaint), "%s", message);
}

static bool may_run(void *owner, void *context)
{
	(void)owner;
	return !((struct queue *)context)->stalled;
}

void push(struct queue *queue, unsigned int subchannel, unsigned int method, const uint32_t *data,
	  size_t count)
{
	*words(queue->next) = 1 << 29 | count << 16 | subchannel << 13 | method / 4;
	memcpy(words(queue->next) + 1, data, 4 * count);
	queue->next += 4 * (count + 1);
}

void semaphore(struct queue *queue, uint64_t address, uint64_t payload, uint32_t operation)
{
	PUSH(queue, 0, 0x5c, LOW_HIGH(address), LOW_HIGH(payload), operation);
}

void set_local_memory(struct queue *queue, uint64_t address, uint64_t bytes_per_tpc)
{
	PUSH(queue, COMPUTE, 0x790, HIGH_LOW(address));
	PUSH(queue, COMPUTE, 0x2e4, HIGH_LOW(bytes_per_tpc), 0xff);
}

void add_entry(struct queue *queue)
{
	uint32_t *entry = words(queue->ring + 8ull * queue->put);

	entry[0] = queue->start;
	entry[1] = (queue->next - queue->start) / 4 << 10;
	queue->start = queue->next;
	queue->put = (queue->put + 1) % ENTRIES;
	queue->userd[0x8c / 4] = queue->put;
}

void ring(struct queue *queue)
{
	nvhost_doorbell(gpu, nvhost_channel_token(queue->channel));
}

enum nvhost_progress run_turns(int most)
{
	enum nvhost_progress progress = NVHOST_WORKING;

	for (int turn = 0; turn < most && progress != NVHOST_IDLE; turn++) {
		progress = nvhost_run(gpu);
		clock_ticks += 20000;
	}
	return progress;
}

enum nvhost_progress settle(void)
{
	return run_turns(MAX_TURNS);
}

enum nvhost_progress submit(struct queue *queue)
{
	add_entry(queue);
	ring(queue);
	return settle();
}

static void start_queue(unsigned int index)
{
	struct queue *queue = &queues[index];
	const struct nvhost_channel_config config = {
		.context = queue,
		.id = index + 1,
		.group = &queues[index / 2],
		.graphics = true,
		.ring = RING + 0x100ull * index,
		.entries = ENTRIES,
		.userd = { NVHOST_VRAM, 0, (uint8_t *)queue->userd },
		.notifier = { NVHOST_SYSTEM, 0, (uint8_t *)queue->notifier },
	};

	*queue = (struct queue){ .channel = nvhost_channel_create(gpu, &config),
				 .ring = config.ring };
	queue->start = queue->next = COMMANDS + 0x2000ull * index;
	nvhost_channel_add_object(queue->channel, chip->compute_class);
	nvhost_channel_add_object(queue->channel, chip->copy_class);
	nvhost_channel_schedule(queue->channel, true);
	PUSH(queue, COMPUTE, 0, chip->compute_class);
	PUSH(queue, COMPUTE, 0x2a0, HIGH_LOW(SHARED_WINDOW));
	PUSH(queue, COMPUTE, 0x7b0, HIGH_LOW(LOCAL_WINDOW));
	submit(queue);
}

void bench_start(const char *name)
{
	static const struct nvhost_ops ops = { .translate = translate,
					       .read = read_host,
					       .write = write_host,
					       .nanoseconds = read_clock,
					       .complain = complain,
					       .may_run = may_run };

	chip = nvhost_find_chip(name);
	gpu = nvhost_create(chip, &ops, NULL);
	for (unsigned int i = 0; i < 3; i++)
		start_queue(i);
	for (uint32_t i = 0; i < 256; i++)
		words(VIDEO)[i] = 10 * i;
}

void bench_stop(void)
{
	nvhost_destroy(gpu);
}

/* The fatbin holds a plain cubin for each target, in order. */
static const uint8_t *find_cubin(void)
{
	static const unsigned int targets[] = { 80, 86, 89, 90, 120 };
	FILE *file = fopen(KERNELS, "rbe");
	const uint8_t *cubin = fatbin;

	if (!file || !fread(fatbin, 1, sizeof(fatbin), file) || fclose(file))
		abort();
	for (size_t i = 0; i < 5 && targets[i] <= chip->sm; i++) {
		cubin = memmem(cubin + 1, fatbin + sizeof(fatbin) - cubin - 1, ELFMAG, SELFMAG);
		if (!cubin)
			abort();
	}
	return cubin;
}

static void load_kernel(const char *name, uint64_t address)
{
	const uint8_t *cubin = find_cubin();
	const Elf64_Ehdr *header = (const void *)cubin;
	const Elf64_Shdr *sections = (const void *)(cubin + header->e_shoff);
	const char *names = (const char *)cubin + sections[header->e_shstrndx].sh_offset;

	for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
		if (section->sh_flags & SHF_EXECINSTR &&
		    !strcmp(names + section->sh_name + strlen(".text."), name))
			memcpy(words(address), cubin + section->sh_offset, section->sh_size);
}

struct launch good_launch(const char *kernel)
{
	return (struct launch){ .kernel = kernel,
				.to = HOST,
				.from = VIDEO,
				.value = 7,
				.blocks = 1,
				.threads = 64,
				.registers = 80,
				.barriers = 1,
				.shared = 1024 + 256,
				.program = CODE,
				.signal = SIGNAL };
}

static uint64_t write_bank(const struct launch *launch)
{
	uint64_t address = BANKS + 0x400ull * launch->slot;
	uint32_t *bank = words(address),
		 arguments[] = { LOW_HIGH(launch->to), LOW_HIGH(launch->from), launch->value };
	bool blackwell = chip->sm == 120;

	bank[blackwell ? 0x360 / 4 : 0] = launch->threads;
	bank[blackwell ? 0x37c / 4 : 0x28 / 4] = STACK_TOP;
	memcpy(bank + (blackwell      ? 0x380 :
		       chip->sm == 90 ? 0x210 :
					0x160) /
			       4,
	       arguments, sizeof(arguments));
	return address;
}

uint64_t write_descriptor(const struct launch *launch)
{
	unsigned int version = chip->sm < 90 ? 3 : chip->sm == 90 ? 4 : 5;
	uint64_t address = DESCRIPTORS + 0x200ull * launch->slot, bank = write_bank(launch);
	uint8_t *bytes = memset(words(address), 0, 384);
	/* Each field's lowest bit in versions 3, 4 and 5, or 0 if it is not there. */
	const struct {
		unsigned int at[3];
		uint64_t value;
	} fields[] = {
		{ { 580, 580, 468 }, version },
		{ { 0, 23, 151 }, 2 },
		{ { 1536, 1216, 1024 }, launch->program >> (version == 5 ? 4 : 0) },
		{ { 384, 1024, 1248 }, launch->blocks },
		{ { 416, 1056, 1280 }, 1 },
		{ { 448, 1088, 1312 }, 1 },
		{ { 592, 1152, 1088 }, launch->threads },
		{ { 608, 1168, 1104 }, 1 },
		{ { 624, 1184, 1120 }, 1 },
		{ { 648, 1200, 1128 }, launch->registers },
		{ { 763, 1211, 1137 }, launch->barriers },
		{ { 544, 584, 1152 }, launch->shared >> (version == 5 ? 7 : 0) },
		{ { 562, 608, 1163 }, 3 },
		{ { 657, 620, 1175 }, 3 },
		{ { 569, 614, 1169 }, 26 },
		{ { 1600, 544, 1200 }, launch->local >> (version == 5 ? 4 : 0) },
		{ { 0, 31, 159 }, 1 },
		{ { 672, 2432, 2240 }, launch->disabled },
		{ { 640, 416, 1856 }, 1 },
		{ { 1024, 1536, 1344 }, bank >> (version == 3 ? 0 : 6) },
		{ { 1075, 1587, 1395 }, 0x400 >> 4 },
		{ { 1074, 419, 1859 }, !launch->keeps_constants },
		{ { 190, 606, 476 }, !launch->keeps_code },
		{ { 189, 605, 475 }, !launch->keeps_data },
		{ { 368, 1136, 624 }, !launch->no_membar },
		{ { 823, 320, 288 }, launch->signal != 0 },
		{ { 830, 321, 289 }, 1 },
		{ { 768, 640, 480 }, launch->signal },
		{ { 832, 704, 544 }, 1 + launch->slot },
		{ { 512, 368, 336 }, launch->dependent ? 3 : 0 },
		{ { 480, 448, 384 }, launch->dependent >> 8 },
		{ { launch->stray_bit, launch->stray_bit, launch->stray_bit }, 1 },
	};

	for (size_t i = 0; i < sizeof(fields) / sizeof(fields[0]); i++)
		for (uint64_t at = fields[i].at[version - 3], left = fields[i].value; at && left;
		     at++, left >>= 1)
			bytes[at / 8] |= (left & 1) << at % 8;
	load_kernel(launch->kernel, launch->program);
	return address;
}

void push_launch(struct queue *queue, const struct launch *launch)
{
	PUSH(queue, COMPUTE, 0x2b4, write_descriptor(launch) >> 8);
	PUSH(queue, COMPUTE, 0x2c0, 3);
}
