// SPDX-License-Identifier: MIT
#include <elf.h>
#include <limits.h>
#include <setjmp.h>
#include <sys/stat.h>

#include "driver.h"

#define ARENA_SIZE    (2 * MIB)
#define VRAM_MAPPED   (32 * MIB)
#define FANOUT	      512
#define MAX_TURNS     10000 /* the card moves on with each turn's accesses, however slow the host */
#define TURNS_A_LOOK  4
#define LOOKS_AT_TRAP 8

struct gpu *card;

static jmp_buf stop;
static char ending[400];
static const char *the_mistake, *the_trap;
static unsigned int turns, looks;

void make_mistake(const char *mistake)
{
	the_mistake = mistake;
}

bool wrong(const char *mistake)
{
	return the_mistake && !strcmp(the_mistake, mistake);
}

const char *ask(const char *command)
{
	static char reply[320];

	simctl(reply, sizeof(reply), "%s %s", bus_of(card->number), command);
	if (*reply && reply[strlen(reply) - 1] == '\n')
		reply[strlen(reply) - 1] = '\0';
	return reply;
}

static void end_at_a_complaint(void)
{
	const char *complaints = ask("take-complaints");

	if (!*complaints)
		return;
	snprintf(ending, sizeof(ending), "complaint: %.*s", (int)strcspn(complaints, "\n"),
		 complaints);
	longjmp(stop, 1);
}

void require(bool condition, const char *what)
{
	if (condition)
		return;
	end_at_a_complaint();
	snprintf(ending, sizeof(ending), "failed: %s", what);
	longjmp(stop, 1);
}

/* A wait that a trap has stopped is given up soon after the card says that it got there. */
void keep_waiting(const char *what)
{
	usleep(1000);
	require(++turns < MAX_TURNS, what);
	if (turns % TURNS_A_LOOK)
		return;
	end_at_a_complaint();
	if (the_trap && !strcmp(ask("stage"), the_trap))
		require(++looks < LOOKS_AT_TRAP, what);
}

void await(uint32_t offset, uint32_t mask, uint32_t value, const char *what)
{
	for (unsigned int i = 0;; i++) {
		const uint32_t now = REG(offset);

		require(now != UINT32_MAX, "the card is gone");
		if ((now & mask) == value)
			return;
		if (i)
			keep_waiting(what);
	}
}

struct memory take(size_t size)
{
	const struct memory taken = { card->arena.bytes + card->arena_used,
				      card->arena.address + card->arena_used };

	size = (size + PAGE - 1) / PAGE * PAGE;
	card->arena_used += size;
	MUST(card->arena_used <= ARENA_SIZE);
	memset(taken.bytes, 0, size);
	return taken;
}

struct memory copy_of(const void *bytes, size_t size)
{
	const struct memory copy = take(size);

	memcpy(copy.bytes, bytes, size);
	return copy;
}

/* Each file is mapped once. */
struct file read_firmware(const char *name)
{
	static struct {
		char path[PATH_MAX];
		struct file file;
	} files[32];
	char path[PATH_MAX];
	struct stat status;
	size_t i;
	int fd;

	snprintf(path, sizeof(path), "%s/nvidia/%s/gsp/%s-570.144.bin", card->firmware, card->chip,
		 name);
	for (i = 0; files[i].file.bytes; i++)
		if (!strcmp(files[i].path, path))
			return files[i].file;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	MUST(i + 1 < COUNT(files) && fd >= 0 && !fstat(fd, &status));
	memcpy(files[i].path, path, sizeof(path));
	files[i].file = (struct file){ mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0),
				       status.st_size };
	MUST(files[i].file.bytes != MAP_FAILED);
	close(fd);
	return files[i].file;
}

#define FIND_SECTION(bits)                                                                         \
	do {                                                                                       \
		const Elf##bits##_Ehdr *header = (const void *)elf.bytes;                          \
		const Elf##bits##_Shdr *table = (const void *)(elf.bytes + header->e_shoff);       \
		const char *names = (const char *)elf.bytes + table[header->e_shstrndx].sh_offset; \
                                                                                                   \
		for (size_t i = 0; i < header->e_shnum; i++)                                       \
			if (!strcmp(names + table[i].sh_name, name))                               \
				found = (struct file){ elf.bytes + table[i].sh_offset,             \
						       table[i].sh_size };                         \
	} while (0)

struct file section(struct file elf, const char *name)
{
	struct file found = { 0 };

	if (elf.bytes[EI_CLASS] == ELFCLASS64)
		FIND_SECTION(64);
	else
		FIND_SECTION(32);
	MUST(found.bytes);
	return found;
}

/* The three levels of lists come first in one allocation, whose pages are scattered. */
static void place_image(struct gpu *gpu)
{
	const size_t pages = (gpu->image.size + PAGE - 1) / PAGE,
		     lists = (pages + FANOUT - 1) / FANOUT;
	const size_t total = 2 + lists + pages;
	const struct rig_ioc_dma_alloc memory = dma_alloc(gpu->fd, total * PAGE);
	uint64_t *entries = (uint64_t *)map(gpu->fd, memory.mmap_offset, total * PAGE);
	struct rig_dma_segment *segments = calloc(total, sizeof(*segments));

	gpu->image_list = memory.region.dma_address;
	MUST(segments &&
	     !call(gpu->fd, RIG_IOC_DMA_SEGMENTS,
		   &ARGS(dma_segments, .handle = memory.region.handle,
			 .count = memory.region.segment_count, .segments = (uintptr_t)segments)));
	for (size_t page = 1, segment = 0, within = PAGE; page < total; page++, within += PAGE) {
		const size_t entry =
			page < 2 + lists ? FANOUT + page - 2 : 2ul * FANOUT + page - 2 - lists;

		if (within == segments[segment].length) {
			segment++;
			within = 0;
		}
		entries[page == 1 ? 0 : entry] = segments[segment].dma_address + within;
	}
	free(segments);
	gpu->image_copy = (uint8_t *)entries + (2 + lists) * PAGE;
	memcpy(gpu->image_copy, gpu->image.bytes, gpu->image.size);
}

void open_gpu(struct gpu *gpu)
{
	struct rig_ioc_dma_alloc arena =
		ARGS(dma_alloc, .flags = RIG_DMA_CONTIGUOUS, .length = ARENA_SIZE);

	card = gpu;
	gpu->fd = open_card(gpu->number);
	gpu->registers = map_bar(gpu->fd, RIG_BAR_REGISTERS, 16 * MIB);
	gpu->vram = (uint8_t *)map_bar(gpu->fd, RIG_BAR_VRAM, VRAM_MAPPED);
	MUST(!call(gpu->fd, RIG_IOC_DMA_ALLOC, &arena));
	gpu->arena = (struct memory){ (uint8_t *)map(gpu->fd, arena.mmap_offset, ARENA_SIZE),
				      arena.region.dma_address };
	gpu->image = section(read_firmware("gsp"), ".fwimage");
	place_image(gpu);
}

static const char *run(struct gpu *gpu, void (*steps)(void))
{
	card = gpu;
	gpu->arena_used = 0;
	turns = looks = 0;
	MUST(!set_master(gpu->fd, true));
	if (setjmp(stop))
		return ending;
	steps();
	end_at_a_complaint();
	return "done";
}

const char *session_without_reset(struct gpu *gpu, void (*steps)(void))
{
	the_mistake = the_trap = NULL;
	return run(gpu, steps);
}

const char *session(struct gpu *gpu, void (*steps)(void), const char *mistake, const char *trap)
{
	card = gpu;
	MUST(!reset(gpu->fd, 0));
	ask("take-complaints");
	the_mistake = mistake;
	the_trap = trap;
	return run(gpu, steps);
}
