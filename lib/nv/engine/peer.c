// SPDX-License-Identifier: MIT
/*
 * Memory that one GPU maps for another. A copy borrows the allocations that it touches. A GPU whose
 * kernels may use a peer's memory borrows all of it, since any of it may be behind a pointer.
 */
#include <stdlib.h>

#include "nv/engine/engine.h"

struct nv_loan {
	struct nv_engine *borrower;
	void *priv;
	struct nv_loan *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct nv_engine *engines;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

/* A fork takes the locks in the reverse of this order. */
static void guard_forks(void)
{
	nv_addresses_guard_forks();
	pthread_atfork(take_lock, drop_lock, drop_lock);
}

void nv_peers_join(struct nv_engine *engine)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, guard_forks);
	take_lock();
	engine->next = engines;
	engines = engine;
	drop_lock();
}

static int lend(struct nv_allocation *allocation, struct nv_engine *borrower)
{
	struct nv_card *card = borrower->card;
	struct nv_loan *loan;
	int err;

	for (loan = allocation->loans; loan; loan = loan->next)
		if (loan->borrower == borrower)
			return 0;
	loan = calloc(1, sizeof(*loan));
	if (!loan)
		return error_no_memory();
	err = card->ops->map_peer(card, allocation->engine->card, &allocation->memory, &loan->priv);
	if (err) {
		free(loan);
		return error_prefix(err, "%s cannot map memory of %s",
				    borrower->device->gpu.info.name,
				    allocation->engine->device->gpu.info.name);
	}
	loan->borrower = borrower;
	loan->next = allocation->loans;
	allocation->loans = loan;
	return 0;
}

/* From @borrower, or from all if that is NULL. */
static void take_back(struct nv_allocation *allocation, const struct nv_engine *borrower)
{
	struct nv_loan **link = &allocation->loans, *loan;

	while ((loan = *link)) {
		struct nv_card *card = loan->borrower->card;

		if (borrower && loan->borrower != borrower) {
			link = &loan->next;
			continue;
		}
		card->ops->unmap_peer(card, allocation->engine->card, &allocation->memory,
				      loan->priv);
		*link = loan->next;
		free(loan);
	}
}

static void forget_borrower(struct nv_engine *owner, const struct nv_engine *borrower)
{
	for (struct nv_allocation *at = owner->allocations; at; at = at->next)
		take_back(at, borrower);
	for (size_t i = 0; i < owner->borrower_count; i++)
		if (owner->borrowers[i] == borrower)
			owner->borrowers[i] = owner->borrowers[--owner->borrower_count];
}

void nv_peers_leave(struct nv_engine *engine)
{
	struct nv_engine **link = &engines;

	take_lock();
	while (*link != engine)
		link = &(*link)->next;
	*link = engine->next;
	for (struct nv_engine *owner = engines; owner; owner = owner->next)
		forget_borrower(owner, engine);
	drop_lock();
}

static bool overlaps_pinned(const struct nv_allocation *added)
{
	uintptr_t start = (uintptr_t)added->registered, end = start + added->registered_bytes;

	for (const struct nv_allocation *at = added->engine->allocations; at; at = at->next) {
		uintptr_t pinned = (uintptr_t)(at->registered ?: at->memory.host);
		size_t bytes = at->registered ? at->registered_bytes : at->memory.bytes;

		if (pinned && start < pinned + bytes && pinned < end)
			return true;
	}
	return false;
}

static int add_locked(struct nv_allocation *allocation)
{
	struct nv_engine *engine = allocation->engine;
	int err = 0;

	if (allocation->registered && overlaps_pinned(allocation))
		return error_set(-EEXIST, "some of it is pinned already");
	for (size_t i = 0; i < engine->borrower_count && allocation->is_offered && !err; i++)
		if (!engine->borrowers[i]->device->lost)
			err = lend(allocation, engine->borrowers[i]);
	if (err) {
		take_back(allocation, NULL);
		/* It is the borrower that is in trouble. */
		return err == -ENODEV ? -EIO : err;
	}
	allocation->next = engine->allocations;
	if (allocation->next)
		allocation->next->previous = allocation;
	engine->allocations = allocation;
	return 0;
}

int nv_peers_add(struct nv_allocation *allocation)
{
	int err;

	take_lock();
	err = add_locked(allocation);
	drop_lock();
	return err;
}

void nv_peers_remove(struct nv_allocation *allocation)
{
	take_lock();
	take_back(allocation, NULL);
	if (allocation->previous)
		allocation->previous->next = allocation->next;
	else
		allocation->engine->allocations = allocation->next;
	if (allocation->next)
		allocation->next->previous = allocation->previous;
	drop_lock();
}

int nv_borrow(struct nv_engine *engine, struct nv_allocation *allocation)
{
	int err;

	take_lock();
	err = lend(allocation, engine);
	drop_lock();
	return err;
}

static int borrow_all(struct nv_engine *engine, struct nv_engine *owner)
{
	int err = 0;

	if (owner->borrower_count == DEVICE_PEERS_MAX)
		return error_set(-ENOSPC, "%s already serves %d peers",
				 owner->device->gpu.info.name, DEVICE_PEERS_MAX);
	for (struct nv_allocation *at = owner->allocations; at && !err; at = at->next)
		if (at->is_offered)
			err = lend(at, engine);
	if (!err)
		owner->borrowers[owner->borrower_count++] = engine;
	return err;
}

int nv_enable_peer(struct rig_device *device, struct rig_device *peer)
{
	struct nv_engine *engine = nv_engine_of(device), *owner = nv_engine_of(peer);
	int err;

	if (!engine->card->ops->reaches(engine->card, owner->card))
		return error_set(-EOPNOTSUPP, "it cannot reach the memory of %s; use rig_copy()",
				 peer->gpu.info.name);
	take_lock();
	err = borrow_all(engine, owner);
	drop_lock();
	return err;
}

bool nv_can_copy(struct rig_device *device, const struct rig_buffer *buffer)
{
	struct nv_card *card = nv_engine_of(device)->card;

	return buffer->memory == RIG_MEMORY_PINNED ||
	       card->ops->reaches(card, nv_engine_of(buffer->device)->card);
}
