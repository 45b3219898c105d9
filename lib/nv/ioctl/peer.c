// SPDX-License-Identifier: MIT
/* UVM maps another GPU's memory, even in the host, only if that GPU is registered with it too. */
#include <string.h>

#include "nv/ioctl/driver.h"

int nv_register_gpu(struct nv_driver *driver, struct nv_uuid uuid)
{
	struct uvm_register_gpu request = { .uuid = uuid, .control_fd = -1 };

	return nv_uvm_call(driver, UVM_REGISTER_GPU, &request, &request.status,
			   "register the GPU with UVM");
}

static bool is_same(const struct nv_uuid *a, const struct nv_uuid *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* Under peer_lock. */
static int find_peer(struct nv_driver *driver, const struct nv_driver *owner,
		     struct nv_known_peer **peer)
{
	int err;

	for (*peer = driver->peers; *peer < driver->peers + driver->peer_count; ++*peer)
		if (is_same(&(*peer)->uuid, &owner->uuid))
			return 0;
	if (driver->peer_count == DEVICE_PEERS_MAX)
		return error_set(-ENOSPC, "it already knows %d other GPUs", DEVICE_PEERS_MAX);
	err = nv_register_gpu(driver, owner->uuid);
	if (err)
		return err;
	(*peer)->uuid = owner->uuid;
	driver->peer_count++;
	return 0;
}

static int try_mapping(struct nv_driver *driver, struct nv_driver *owner)
{
	struct nv_memory memory = { .kind = NV_MEMORY_DEVICE, .bytes = NV_HUGE_PAGE_BYTES };
	struct range *addresses;
	int err = nv_address_alloc(memory.bytes, false, &addresses);

	if (err)
		return err;
	memory.address = addresses->start;
	err = nv_driver_alloc(&owner->card, &memory);
	if (!err) {
		err = nv_map_for_gpu(driver, owner, &memory);
		if (!err)
			nv_unmap_for_gpu(driver, &memory);
		nv_driver_free(&owner->card, &memory);
	}
	nv_address_free(addresses);
	return err;
}

/*
 * GPUs on NVLink are peers as soon as both are registered. UVM then refuses to enable them with the
 * status that it also has for GPUs that cannot be peers, so only a mapping tells.
 */
static int enable_access(struct nv_driver *driver, struct nv_driver *owner)
{
	struct uvm_enable_peer request = { .uuids = { driver->uuid, owner->uuid } };
	int err = nv_uvm_call(driver, UVM_ENABLE_PEER_ACCESS, &request, &request.status,
			      "enable peer access");

	return request.status == NV_ERR_INVALID_DEVICE ? try_mapping(driver, owner) : err;
}

bool nv_driver_reaches(struct nv_card *card, struct nv_card *owner_card)
{
	struct nv_driver *driver = nv_driver_of(card), *owner = nv_driver_of(owner_card);
	struct nv_known_peer *peer;
	bool reaches = false;

	if (is_same(&driver->uuid, &owner->uuid))
		return true;
	pthread_mutex_lock(&driver->peer_lock);
	if (!find_peer(driver, owner, &peer)) {
		if (peer->reach == NV_REACH_UNKNOWN) {
			int err = enable_access(driver, owner);

			if (err != -ENOMEM)
				peer->reach = err ? NV_REACH_NO : NV_REACH_YES;
		}
		reaches = peer->reach == NV_REACH_YES;
	}
	pthread_mutex_unlock(&driver->peer_lock);
	return reaches;
}

int nv_driver_map_peer(struct nv_card *card, struct nv_card *owner_card, struct nv_memory *memory,
		       void **priv)
{
	struct nv_driver *driver = nv_driver_of(card), *owner = nv_driver_of(owner_card);
	struct nv_known_peer *peer;
	int err = 0;

	*priv = NULL;
	pthread_mutex_lock(&driver->peer_lock);
	if (!is_same(&driver->uuid, &owner->uuid))
		err = find_peer(driver, owner, &peer);
	pthread_mutex_unlock(&driver->peer_lock);
	return err ?: nv_map_for_gpu(driver, owner, memory);
}

void nv_driver_unmap_peer(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
			  void *priv)
{
	(void)owner;
	(void)priv;
	nv_unmap_for_gpu(nv_driver_of(card), memory);
}
