// SPDX-License-Identifier: MIT
/* Registering GPUs, their address spaces and channels: uvm_va_space.c and uvm_user_channel.c. */
#include "nvdev/uvm.h"

/* The real sizes of a group's context buffers come from the firmware. */
#define CONTEXT_BYTES	  (16 << 20)
#define CONTEXT_ALIGNMENT (2 << 20)

static struct card *find_card(const uuid name)
{
	for (size_t i = 0; i < machine->card_count; i++)
		if (!memcmp(machine->cards[i].gpu.uuid, name, sizeof(uuid)))
			return &machine->cards[i];
	return NULL;
}

struct card *registered_card(const struct space *space, const uuid name)
{
	struct card *card = find_card(name);

	return card && space->registered[card->index] ? card : NULL;
}

uint32_t register_gpu(struct space *space, void *params)
{
	struct {
		uuid name;
		uint8_t is_numa;
		int32_t numa_node;
	} *in = params;
	struct card *card = find_card(in->name);

	if (!card || (!card->open_files && !card->other_users))
		return NV_ERR_GPU_UUID_NOT_FOUND;
	if (space->registered[card->index])
		return NV_ERR_INVALID_DEVICE;
	space->registered[card->index] = true;
	card->other_users++;
	in->is_numa = false;
	in->numa_node = -1;
	return NV_OK;
}

static void stop_registered(const struct registration *registration)
{
	struct nvrm_object *channel =
		nvrm_find(machine->rm, registration->client, registration->handle);

	if (channel && channel->kind == NVRM_CHANNEL)
		stop_channel(channel);
}

void stop_channels(struct space *space)
{
	struct registration *registration;

	LIST_FOREACH(registration, &space->channels, link)
		stop_registered(registration);
}

static uint64_t context_of(const struct space *space, const struct registration *like)
{
	const struct registration *other;

	LIST_FOREACH(other, &space->channels, link)
		if (other->client == like->client && other->group == like->group)
			return other->context;
	return 0;
}

static void drop_registration(struct space *space, struct registration *registration)
{
	stop_registered(registration);
	LIST_REMOVE(registration, link);
	if (registration->context && !context_of(space, registration))
		table_clear(space->ranges, registration->context,
			    registration->context + CONTEXT_BYTES);
	free(registration);
}

static void drop_vaspace(struct space *space, const struct card *card)
{
	struct table **table = &space->tables[card->index];

	for (struct registration *channel = LIST_FIRST(&space->channels), *next; channel;
	     channel = next) {
		next = LIST_NEXT(channel, link);
		if (channel->card == card)
			drop_registration(space, channel);
	}
	if (*table)
		table_clear(*table, 0, UINT64_MAX);
	table_drop(*table);
	*table = NULL;
}

void unregister_card(struct space *space, struct card *card)
{
	drop_vaspace(space, card);
	space->registered[card->index] = false;
	for (size_t i = 0; i < MAX_CARDS; i++)
		space->peers[i][card->index] = space->peers[card->index][i] = false;
	drop_lost_mappings(space);
	card->other_users--;
	release_card(card);
}

uint32_t unregister_gpu(struct space *space, void *params)
{
	struct card *card = registered_card(space, params);

	if (!card)
		return NV_ERR_INVALID_DEVICE;
	unregister_card(space, card);
	return NV_OK;
}

struct user_object {
	uuid name;
	int32_t descriptor;
	uint32_t client, handle;
};

uint32_t register_vaspace(struct space *space, void *params)
{
	const struct user_object *in = params;
	struct nvrm_object *vaspace = nvrm_find(machine->rm, in->client, in->handle);
	struct card *card = registered_card(space, in->name);
	struct table *table;

	if (!card)
		return NV_ERR_INVALID_DEVICE;
	if (space->mm != MM_ALIVE)
		return NV_ERR_PAGE_TABLE_NOT_AVAIL;
	if (!vaspace)
		return NV_ERR_OBJECT_NOT_FOUND;
	if (vaspace->kind != NVRM_VASPACE)
		return NV_ERR_INVALID_OBJECT;
	if (card_of(vaspace) != card)
		return NV_ERR_OTHER_DEVICE_FOUND;
	if (!is_externally_owned(vaspace))
		return NV_ERR_INVALID_FLAGS;
	table = vaspace->state;
	if (space->tables[card->index] || table->users > 1)
		return NV_ERR_INVALID_DEVICE;
	table->users++;
	space->tables[card->index] = table;
	return NV_OK;
}

uint32_t unregister_vaspace(struct space *space, void *params)
{
	const struct card *card = registered_card(space, params);

	if (!card || !space->tables[card->index])
		return NV_ERR_INVALID_DEVICE;
	drop_vaspace(space, card);
	return NV_OK;
}

static struct registration *find_registration(struct space *space, uint32_t client, uint32_t handle)
{
	struct registration *registration;

	LIST_FOREACH(registration, &space->channels, link)
		if (registration->client == client && registration->handle == handle)
			break;
	return registration;
}

static bool has_compute_object(const struct nvrm_object *group)
{
	for (struct nvrm_object *object = NULL; (object = nvrm_next(group->rm, object));)
		if (object->kind == NVRM_COMPUTE && object->parent->group == group)
			return true;
	return false;
}

static uint32_t place_context(struct space *space, const struct nvrm_object *channel,
			      struct registration *registration, uint64_t base, uint64_t length)
{
	uint64_t start;

	if ((base + length - 1) >> (registration->card->chip->sm < 90 ? 40 : 57))
		return NV_ERR_OUT_OF_RANGE;
	registration->context = context_of(space, registration);
	if (registration->context)
		return NV_OK;
	if (!has_compute_object(channel->group)) {
		complain(
			"a channel was registered with UVM before its group had a compute object, whose context UVM maps");
		return NV_ERR_INVALID_STATE;
	}
	start = table_room(space->ranges, base, base + length, CONTEXT_BYTES, CONTEXT_ALIGNMENT);
	if (!start)
		return NV_ERR_INVALID_ADDRESS;
	table_put(space->ranges, &(struct range){ .start = start,
						  .end = start + CONTEXT_BYTES,
						  .of_channel = true });
	registration->context = start;
	return NV_OK;
}

uint32_t register_channel(struct space *space, void *params)
{
	const struct {
		struct user_object object;
		uint64_t base, length;
	} *in = params;
	struct nvrm_object *channel = nvrm_find(machine->rm, in->object.client, in->object.handle);
	struct registration made = { .client = in->object.client,
				     .handle = in->object.handle,
				     .card = registered_card(space, in->object.name) };
	struct registration *registration;
	uint32_t status = NV_OK;

	if (!made.card || !space->tables[made.card->index])
		return NV_ERR_INVALID_DEVICE;
	if (space->mm != MM_ALIVE)
		return NV_ERR_INVALID_STATE;
	if (!channel || channel->kind != NVRM_CHANNEL)
		return NV_ERR_INVALID_OBJECT_HANDLE;
	if (table_of(channel, channel->vaspace) != space->tables[made.card->index] ||
	    find_registration(space, made.client, made.handle))
		return NV_ERR_INVALID_CHANNEL;
	made.group = channel->group->handle;
	if (channel->config.graphics)
		status = place_context(space, channel, &made, in->base, in->length);
	if (status)
		return status;
	registration = preload_allocate(sizeof(*registration));
	*registration = made;
	LIST_INSERT_HEAD(&space->channels, registration, link);
	bind_channel(channel);
	return NV_OK;
}

/* The two handles and the status end the struct, in both of its layouts. */
uint32_t unregister_channel(struct space *space, void *params)
{
	const uint32_t *handles = (uint32_t *)params +
				  nvrm_size(machine->rm, NVRM_UVM_UNREGISTER_CHANNEL_PARAMS) / 4 -
				  3;
	struct registration *registration = find_registration(space, handles[0], handles[1]);

	if (!registration)
		return NV_ERR_INVALID_CHANNEL;
	drop_registration(space, registration);
	return NV_OK;
}

static uint32_t set_peers(struct space *space, const uuid *names, bool enabled)
{
	const struct card *a = registered_card(space, names[0]),
			  *b = registered_card(space, names[1]);

	if (!a || !b || a == b || machine->no_peers || space->peers[a->index][b->index] == enabled)
		return NV_ERR_INVALID_DEVICE;
	space->peers[a->index][b->index] = space->peers[b->index][a->index] = enabled;
	drop_lost_mappings(space);
	return NV_OK;
}

uint32_t enable_peers(struct space *space, void *params)
{
	return set_peers(space, params, true);
}

uint32_t disable_peers(struct space *space, void *params)
{
	return set_peers(space, params, false);
}
