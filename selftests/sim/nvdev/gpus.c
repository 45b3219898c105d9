// SPDX-License-Identifier: MIT
/*
 * The thread that runs the GPUs. A store to the doorbell wakes nobody, so it polls while any
 * channel exists, less often the longer nothing happens.
 */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#include "nvdev/nvdev.h"

/* The usermode page, from clc361.h. */
#define USERMODE_BYTES (64 << 10)
#define CLASS_WORD     0
#define TIME_WORD      (0x80 / 4)
#define DOORBELL_WORD  (0x90 / 4)
#define NOT_RUNG       UINT32_MAX

#define SHORTEST_NAP 20000
#define LONGEST_NAP  2000000

struct machine *machine;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int callers_waiting;

void complain_for(void *owner, const char *message)
{
	const struct card *card = owner;

	complain("%s%s%s", card ? card->where->name : "", card ? ": " : "", message);
}

static void log_shortcut(void *owner, const char *message)
{
	if (machine->shortcuts)
		fprintf(stderr, "sim: NV: shortcut: %s\n", message);
	else
		complain_for(owner, message);
}

static void log_fault(void *owner, void *context, const struct nvhost_fault *fault)
{
	(void)context;
	if (preload_text("RIG_SIM_VERBOSE"))
		fprintf(stderr, "sim: NV: %s: Xid %u, %s\n", ((struct card *)owner)->where->name,
			fault->error, fault->message);
}

static enum nvhost_translation translate(void *owner, void *context, uint64_t address, bool write,
					 struct nvhost_place *place)
{
	struct nvrm_object *channel = context;
	const struct table *table = table_of(channel, channel->vaspace);
	const struct range *range = table_find(table, address, address + 1);
	uint64_t directory = address >> 21 << 21;
	struct memory *memory;

	if (!range)
		return table_find(table, directory, directory + (1 << 21)) ? NVHOST_NO_PTE :
									     NVHOST_NO_PDE;
	memory = range->memory;
	if (write && (range->read_only || memory->read_only))
		return NVHOST_READ_ONLY;
	place->aperture = memory->kind != VIDEO_MEMORY ? NVHOST_SYSTEM :
			  memory->card == owner	       ? NVHOST_VRAM :
							 NVHOST_PEER;
	place->address = range->offset + (address - range->start);
	place->bytes = memory_bytes(memory, place->address, 1);
	if (memory->kind == USER_PAGES && !preload_is_mapped(place->bytes, 1)) {
		complain("the GPU reached pinned pages at %p, which the process has unmapped",
			 place->bytes);
		return NVHOST_NO_PTE;
	}
	return NVHOST_MAPPED;
}

static uint64_t read_timer(void *owner)
{
	(void)owner;
	return preload_nanoseconds();
}

static void start_card(struct card *card)
{
	static const struct nvhost_ops ops = { .translate = translate,
					       .nanoseconds = read_timer,
					       .complain = complain_for,
					       .faulted = log_fault,
					       .shortcut = log_shortcut };
	uint32_t *words;

	card->gpu.host = nvhost_create(card->chip, &ops, card);
	if (preload_text("RIG_SIM_RETIRE_ONLY"))
		nvhost_retire_only(card->gpu.host);
	card->usermode = memory_create(card, REGISTERS, USERMODE_BYTES);
	if (!card->usermode)
		abort();
	words = (uint32_t *)card->usermode->bytes;
	words[CLASS_WORD] = card->chip->usermode_class;
	words[DOORBELL_WORD] = NOT_RUNG;
	nvrm_add_gpu(machine->rm, &card->gpu);
}

/* The thread stands back for whoever is counted here. */
void lock_only(void)
{
	__atomic_add_fetch(&callers_waiting, 1, __ATOMIC_RELAXED);
	pthread_mutex_lock(&lock);
	__atomic_sub_fetch(&callers_waiting, 1, __ATOMIC_RELAXED);
}

void lock_machine(void)
{
	lock_only();
	if (machine)
		return;
	machine = preload_allocate(sizeof(*machine));
	read_machine(machine);
	machine->rm = create_manager(machine);
	for (size_t i = 0; i < machine->card_count; i++)
		start_card(&machine->cards[i]);
}

void unlock_machine(void)
{
	pthread_mutex_unlock(&lock);
}

void unlock_after_fork(bool in_child)
{
	if (in_child) {
		machine = NULL;
		callers_waiting = 0;
	}
	unlock_machine();
}

void release_card(struct card *card)
{
	struct nvrm_object *object = NULL;

	while (!card->open_files && !card->other_users &&
	       (object = nvrm_next(machine->rm, object))) {
		if (object->kind == NVRM_DEVICE && object->gpu == &card->gpu) {
			nvrm_free(machine->rm, object->client->handle, object->handle);
			object = NULL;
		}
	}
}

/* A second store may have hidden the first, so only the last token can be checked. */
void answer_doorbells(void)
{
	for (struct card *card = machine->cards; card < machine->cards + machine->card_count;
	     card++) {
		uint32_t *words = (uint32_t *)card->usermode->bytes;
		uint32_t token =
			__atomic_exchange_n(&words[DOORBELL_WORD], NOT_RUNG, __ATOMIC_SEQ_CST);

		__atomic_store_n((uint64_t *)&words[TIME_WORD], preload_nanoseconds() & ~31ull,
				 __ATOMIC_RELAXED);
		if (token == NOT_RUNG)
			continue;
		nvhost_doorbell(card->gpu.host, token);
		nvhost_doorbell_all(card->gpu.host);
	}
}

static bool run_cards(void)
{
	bool working = false;

	answer_doorbells();
	for (size_t i = 0; i < machine->card_count; i++)
		working |= nvhost_run(machine->cards[i].gpu.host) == NVHOST_WORKING;
	return working;
}

static void nap(uint64_t nanoseconds)
{
	nanosleep(&(struct timespec){ .tv_nsec = MIN(nanoseconds, LONGEST_NAP) }, NULL);
}

static void *poll_cards(void *unused)
{
	uint64_t last_work = preload_nanoseconds();

	pthread_mutex_lock(&lock);
	while (machine->channel_count) {
		bool working = run_cards();

		pthread_mutex_unlock(&lock);
		if (working)
			last_work = preload_nanoseconds();
		else
			nap(SHORTEST_NAP + (preload_nanoseconds() - last_work) / 4);
		while (__atomic_load_n(&callers_waiting, __ATOMIC_RELAXED))
			nap(SHORTEST_NAP);
		pthread_mutex_lock(&lock);
	}
	machine->polling = false;
	pthread_mutex_unlock(&lock);
	return unused;
}

void start_polling(void)
{
	if (!machine->polling)
		preload_thread(poll_cards, NULL);
	machine->polling = true;
}

uint64_t sim_nv_count(const char *what)
{
	struct nvhost_counts sum = { 0 };
	uint64_t timeslice;

	lock_machine();
	for (size_t i = 0; i < machine->card_count; i++) {
		struct nvhost_counts counts = nvhost_counts(machine->cards[i].gpu.host);

		sum.entries += counts.entries;
		sum.methods += counts.methods;
		sum.launches += counts.launches;
		sum.copies += counts.copies;
	}
	timeslice = machine->last_timeslice;
	unlock_machine();

	const struct {
		const char *name;
		uint64_t value;
	} counts[] = { { "entries", sum.entries },
		       { "methods", sum.methods },
		       { "launches", sum.launches },
		       { "copies", sum.copies },
		       { "timeslice", timeslice } };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		if (!strcmp(counts[i].name, what))
			return counts[i].value;
	complain("sim_nv_count() does not count '%s'", what);
	return 0;
}
