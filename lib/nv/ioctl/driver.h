/* SPDX-License-Identifier: MIT */
/*
 * The NV path: a GPU through NVIDIA's kernel driver. Each open device has files, a client and an
 * address space of its own. The resource manager owns the memory, and UVM the page tables.
 */
#ifndef RIG_NV_IOCTL_DRIVER_H
#define RIG_NV_IOCTL_DRIVER_H

#include "core/bus.h"
#include "core/device.h"
#include "nv/engine/path.h"
#include "nv/ioctl/requests.h"

#define NV_CONTROL_NODE "/dev/nvidiactl"
#define NV_UVM_NODE	"/dev/nvidia-uvm"
#define NV_GPU_NODE	"/dev/nvidia%u"

struct nv_driver {
	struct nv_card card; /* first, so that it leads back here */
	int control_fd, gpu_fd, uvm_fd;
	int mm_fd; /* UVM keeps the process's memory alive while this is open */
	uint32_t minor;
	struct nv_uuid uuid;
	bool has_registered_vaspace;
	void *usermode;

	/* The other GPUs that UVM has been told of. */
	pthread_mutex_t peer_lock;
	size_t peer_count;
	struct nv_known_peer {
		struct nv_uuid uuid;
		enum {
			NV_REACH_UNKNOWN,
			NV_REACH_YES,
			NV_REACH_NO
		} reach;
	} peers[DEVICE_PEERS_MAX];
};

static inline struct nv_driver *nv_driver_of(struct nv_card *card)
{
	return (struct nv_driver *)card;
}

/* ---- list.c ---- */

int nv_driver_list(struct rig_list *list);

/* All that the driver holds, even those that a container may not open. It wakes none. */
int nv_read_cards(int control_fd, struct nv_card_info cards[NV_CARDS_MAX]);

/* The driver does not fill in the function. */
static inline struct bus_address nv_bus_of(const struct nv_card_info *card)
{
	return (struct bus_address){ card->domain, card->bus, card->slot, 0, true };
}

/* ---- call.c ---- */

extern const struct nv_rm_ops nv_driver_rm_ops;

/* The message says what to do if the node is missing or closed to the caller. */
int nv_open_node(const char *path, int *fd);
/* The same refusal, without opening it. */
int nv_check_node(const char *path);
/* The GPU's node, tied to the control file. */
int nv_open_gpu_node(const struct nv_driver *driver, int *fd);
/* Takes -1, and leaves that. */
void nv_close_node(int *fd);

/* These say only whether the driver took the request. Its status is the caller's to check. */
int nv_escape(int fd, unsigned int number, void *request, size_t bytes);
int nv_uvm_request(int fd, unsigned long number, void *request);

/* Also checks *@status, which is within the request. @what completes "cannot". */
int nv_uvm_call(const struct nv_driver *driver, unsigned long number, void *request,
		const uint32_t *status, const char *what);

/* For a request that frees. It keeps the thread's message. */
void nv_uvm_undo(const struct nv_driver *driver, unsigned long number, void *request);

/* ---- memory.c ---- */

/* Maps an object for the host. munmap() undoes that, and freeing the object the rest. */
int nv_map_object(struct nv_driver *driver, uint32_t object, size_t bytes, bool is_on_card,
		  void **host);

/* One page for a channel's own use, in VRAM or else in host memory. */
int nv_alloc_page(struct nv_driver *driver, bool is_on_card, uint32_t *object, void **host);
/* Takes one that was not allocated. */
void nv_free_page(struct nv_driver *driver, uint32_t *object, void *host);

int nv_driver_alloc(struct nv_card *card, struct nv_memory *memory);
void nv_driver_free(struct nv_card *card, struct nv_memory *memory);
int nv_read_memory_info(struct nv_card *card, uint32_t index, uint64_t *bytes);

/* Maps memory of @owner, which may be @driver itself, in @driver's address space. */
int nv_map_for_gpu(struct nv_driver *driver, const struct nv_driver *owner,
		   const struct nv_memory *memory);
void nv_unmap_for_gpu(struct nv_driver *driver, const struct nv_memory *memory);

/* ---- peer.c ---- */

int nv_register_gpu(struct nv_driver *driver, struct nv_uuid uuid);
bool nv_driver_reaches(struct nv_card *card, struct nv_card *owner);
int nv_driver_map_peer(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
		       void **priv);
void nv_driver_unmap_peer(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
			  void *priv);

/* ---- channel.c ---- */

int nv_driver_channel_prepare(struct nv_card *card, struct nv_channel *channel,
			      struct nv_rm_channel_params *params);
int nv_driver_channel_start(struct nv_card *card, struct nv_channel *channel);
void nv_driver_channel_stop(struct nv_card *card, struct nv_channel *channel);
void nv_driver_channel_release(struct nv_card *card, struct nv_channel *channel);
void nv_driver_group_release(struct nv_card *card, struct nv_group *group);

/* ---- fault.c ---- */

int nv_driver_explain(struct nv_card *card, struct nv_channel *channel);

#endif
