// SPDX-License-Identifier: MIT
/* The tree of objects, and the way of a call to its class or control. Refusals are resserv's. */
#include <search.h>
#include <stdarg.h>
#include <stdio.h>

#include "nvrm/manager.h"

#define FIRST_CLIENT 0xc1d00001
#define FIRST_HANDLE 0xcaf00000

struct nvrm *nvrm_create(const struct nvrm_config *config)
{
	struct nvrm *rm = calloc(1, sizeof(*rm));

	if (!rm)
		abort();
	rm->config = *config;
	return rm;
}

void nvrm_destroy(struct nvrm *rm)
{
	while (rm->clients)
		nvrm_free(rm, rm->clients->handle, rm->clients->handle);
	free(rm);
}

void nvrm_add_gpu(struct nvrm *rm, struct nvrm_gpu *gpu)
{
	if (rm->gpu_count < MAX_GPUS)
		rm->gpus[rm->gpu_count++] = gpu;
}

void *nvrm_owner(const struct nvrm *rm)
{
	return rm->config.owner;
}

uint32_t not_simulated(const struct nvrm *rm, const char *format, ...)
{
	char what[120], message[160];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	snprintf(message, sizeof(message), "%s is not simulated", what);
	rm->config.complain(rm->config.owner, message);
	return NV_ERR_NOT_SUPPORTED;
}

static int by_handles(const void *left, const void *right)
{
	const struct nvrm_object *a = left, *b = right;
	uint64_t first = (uint64_t)a->client->handle << 32 | a->handle;
	uint64_t second = (uint64_t)b->client->handle << 32 | b->handle;

	return (first > second) - (first < second);
}

struct nvrm_object *nvrm_find(const struct nvrm *rm, uint32_t client, uint32_t handle)
{
	struct nvrm_object owner = { .handle = client },
			   key = { .client = &owner, .handle = handle };
	struct nvrm_object *const *found = tfind(&key, &rm->index, by_handles);

	return found ? *found : NULL;
}

struct nvrm_object *find_near(const struct nvrm_object *near, uint32_t handle, enum nvrm_kind kind)
{
	struct nvrm_object *found = nvrm_find(near->rm, near->client->handle, handle);

	return found && found->kind == kind && found->gpu == near->gpu ? found : NULL;
}

struct nvrm_object *nvrm_next(const struct nvrm *rm, const struct nvrm_object *object)
{
	if (!object)
		return rm->clients;
	if (object->children)
		return object->children;
	while (object && !object->sibling)
		object = object->parent;
	return object ? object->sibling : NULL;
}

static const struct nvrm_class *find_class(const struct nvrm *rm, uint32_t class)
{
	const struct nvrm_class *tables[] = { rm->config.classes, common_classes };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct nvrm_class *row = tables[i];
		     row && (row->class || row->size || row->parents); row++)
			if (row->class == class)
				return row;
	return NULL;
}

int nvrm_alloc_size(const struct nvrm *rm, uint32_t class)
{
	const struct nvrm_class *row = find_class(rm, class);

	return row ? (int)nvrm_size(rm, row->size) : -1;
}

static struct nvrm_object **siblings(struct nvrm_object *object)
{
	return object->parent ? &object->parent->children : &object->rm->clients;
}

static void discard(struct nvrm_object *object)
{
	struct nvrm_object **link = siblings(object);

	while (*link != object)
		link = &(*link)->sibling;
	*link = object->sibling;
	tdelete(object, &object->rm->index, by_handles);
	free(object);
}

static uint32_t choose_handle(struct nvrm *rm, uint32_t client, uint32_t *handle, bool is_client)
{
	if (is_client && !*handle)
		*handle = client;
	if (!*handle && rm->config.firmware)
		return NV_ERR_INVALID_OBJECT_HANDLE;
	if (*handle && !is_client && *handle == client)
		return NV_ERR_INVALID_OBJECT_HANDLE;
	if (*handle)
		return nvrm_find(rm, is_client ? *handle : client, *handle) ?
			       NV_ERR_INSERT_DUPLICATE_NAME :
			       NV_OK;
	do
		*handle = is_client ? FIRST_CLIENT + rm->clients_made++ :
				      FIRST_HANDLE + rm->handles_made++;
	while (nvrm_find(rm, is_client ? *handle : client, *handle));
	return NV_OK;
}

static uint32_t construct(struct nvrm_object *object, const struct nvrm_class *row, void *params)
{
	uint32_t status = row->create ? row->create(object, params) : NV_OK;

	if (!status)
		status = object->rm->config.created(object, params);
	if (status)
		return status;
	if (object->kind == NVRM_CHANNEL)
		object->channel = nvhost_channel_create(object->gpu->host, &object->config);
	if (object->kind == NVRM_COMPUTE || object->kind == NVRM_COPY)
		nvhost_channel_add_object(object->parent->channel, object->class);
	return NV_OK;
}

uint32_t nvrm_alloc(struct nvrm *rm, uint32_t client, uint32_t parent, uint32_t *handle,
		    uint32_t class, void *params)
{
	const struct nvrm_class *row = find_class(rm, class);
	struct nvrm_object *above = NULL, *object;
	uint32_t chosen = *handle, status;

	if (!row)
		return NV_ERR_INVALID_CLASS;
	if (row->kind != NVRM_CLIENT) {
		if (!nvrm_find(rm, client, client))
			return NV_ERR_INVALID_CLIENT;
		above = nvrm_find(rm, client, parent ?: client);
		if (!above)
			return NV_ERR_OBJECT_NOT_FOUND;
		if (!(row->parents >> above->kind & 1))
			return NV_ERR_INVALID_OBJECT_PARENT;
	}
	if (row->size && !row->optional && !params)
		return NV_ERR_INVALID_ARGUMENT;
	status = choose_handle(rm, client, &chosen, !above);
	if (status)
		return status;

	object = calloc(1, sizeof(*object));
	if (!object)
		abort();
	*object = (struct nvrm_object){ .rm = rm,
					.client = above ? above->client : object,
					.parent = above,
					.gpu = above ? above->gpu : NULL,
					.handle = chosen,
					.class = class,
					.kind = row->kind };
	object->sibling = *siblings(object);
	*siblings(object) = object;
	if (!tsearch(object, &rm->index, by_handles))
		abort();
	status = construct(object, row, params);
	if (status)
		discard(object);
	else
		*handle = chosen;
	return status;
}

static struct nvrm_object *find_dependent(const struct nvrm_object *object)
{
	if (object->kind != NVRM_VASPACE && object->kind != NVRM_SHARE &&
	    object->kind != NVRM_COMPUTE)
		return NULL;
	for (struct nvrm_object *other = nvrm_next(object->rm, NULL); other;
	     other = nvrm_next(object->rm, other))
		if (other != object &&
		    (other->vaspace == object || other->share == object || other->target == object))
			return other;
	return NULL;
}

static void destroy(struct nvrm_object *object)
{
	struct nvrm_object *first;

	while ((first = object->children ?: find_dependent(object)))
		destroy(first);
	if (object->rm->config.freeing)
		object->rm->config.freeing(object);
	if (object->channel)
		nvhost_channel_destroy(object->channel);
	discard(object);
}

uint32_t nvrm_free(struct nvrm *rm, uint32_t client, uint32_t handle)
{
	struct nvrm_object *object = nvrm_find(rm, client, handle);

	if (!object)
		return nvrm_find(rm, client, client) ? NV_ERR_OBJECT_NOT_FOUND :
						       NV_ERR_INVALID_CLIENT;
	destroy(object);
	return NV_OK;
}

static const struct nvrm_control *find_row(const struct nvrm_control *table, uint32_t command)
{
	for (; table && table->command; table++)
		if (table->command == command)
			return table;
	return NULL;
}

static const struct nvrm_control *find_control(const struct nvrm *rm, uint32_t command)
{
	return find_row(rm->config.controls, command)	   ?:
		       find_row(channel_controls, command) ?:
							     find_row(query_controls, command);
}

int nvrm_control_size(const struct nvrm *rm, uint32_t command)
{
	const struct nvrm_control *row = find_control(rm, command);

	return row ? (int)nvrm_size(rm, row->size) : -1;
}

uint32_t nvrm_control(struct nvrm *rm, uint32_t client, uint32_t handle, uint32_t command,
		      void *params, size_t size)
{
	const struct nvrm_control *row = find_control(rm, command);
	struct nvrm_object *object = nvrm_find(rm, client, handle);
	uint32_t status;

	if (!nvrm_find(rm, client, client))
		return NV_ERR_INVALID_CLIENT;
	if (!row)
		return not_simulated(rm, "control %#x", command);
	if (size != nvrm_size(rm, row->size) || (size && !params))
		return NV_ERR_INVALID_ARGUMENT;
	if (!object)
		return NV_ERR_OBJECT_NOT_FOUND;
	if (object->kind != row->kind)
		return NV_ERR_NOT_SUPPORTED;
	status = row->run ? row->run(object, params) : NV_OK;
	if (!status && rm->config.controlled && !find_row(rm->config.controls, command))
		rm->config.controlled(object, command, params);
	return status;
}

/* FNV-1a, kept going for each byte, as in the stand-in libcuda. */
void nvrm_uuid(const char *card, uint8_t uuid[16])
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < 16; i++) {
		for (const char *at = card; *at; at++)
			hash = (hash ^ (uint8_t)*at) * 0x100000001b3;
		uuid[i] = hash >> 32;
	}
}

void nvrm_uuid_text(const uint8_t uuid[16], char *text)
{
	text = stpcpy(text, "GPU");
	for (size_t i = 0; i < 16; i++)
		text += sprintf(text, "%s%02x", !i || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
				uuid[i]);
}
