// SPDX-License-Identifier: MIT
/* Interrupts' clients and sources are from soc15_ih_clientid.h and include/ivsrcid. */
#include "amd/work.h"

#include <inttypes.h>
#include <stdlib.h>

#include "amd/xcc.h"

#define CLIENT_SHADERS	  0x0a /* SE0SH, and later GFX */
#define SOURCE_BAD_OPCODE 183
#define SOURCE_SQ	  239

/* kfd_int_process_v9.c and kfd_int_process_v11.c */
enum sq_encoding {
	SQ_INSTRUCTION = 1,
	SQ_ERROR,
};

enum sq_error {
	SQ_ILLEGAL_INSTRUCTION = 1,
	SQ_MEMORY_VIOLATION,
};

/* gfxhub_client_ids[] */
static const unsigned int shader_client_ids[] = {
	[AMDCP_CLIENT_VECTOR] = 8,
	[AMDCP_CLIENT_INSTRUCTION] = 9,
	[AMDCP_CLIENT_SCALAR] = 10,
};

/* Any of a job's dies may make an access, so each must give the same answer. */
static enum amdcp_translation translate(void *owner, void *context, uint64_t address,
					enum amdcp_access access, struct amdcp_place *place)
{
	struct job *job = context;
	struct gpu *gpu = owner;
	struct spot spot = { 0 }, other;

	for (unsigned int i = 0; i < job->hub_count; i++) {
		enum hub_verdict verdict =
			hub_translate(job->hubs[i], job->vmid, address, access, i ? &other : &spot);

		if (verdict != HUB_MAPPED) {
			job->failed_hub = job->hubs[i];
			job->verdict = verdict;
			return verdict == HUB_FORBIDDEN ? AMDCP_FORBIDDEN : AMDCP_NOT_PRESENT;
		}
		if (i && (other.address != spot.address || other.system != spot.system))
			gpu_complain(gpu, "the hubs of one queue's dies disagree about %#" PRIx64,
				     address);
	}
	*place = (struct amdcp_place){ .aperture = AMDCP_SYSTEM,
				       .address = spot.address,
				       .uncached = spot.uncached };
	if (spot.system)
		return AMDCP_MAPPED;
	place->aperture = AMDCP_VRAM;
	place->bytes = gpu->card->vram + spot.address;
	place->behind_hdp = spot.address < sim_bar_size(gpu->card, 0);
	if (access == AMDCP_WRITE)
		hdp_unwatch(gpu, spot.address);
	return AMDCP_MAPPED;
}

static void read_system(void *owner, struct amdcp_place from, void *data, size_t size)
{
	sim_dma_read(((struct gpu *)owner)->card, from.address, data, size);
}

static void write_system(void *owner, struct amdcp_place to, const void *data, size_t size)
{
	sim_dma_write(((struct gpu *)owner)->card, to.address, data, size);
}

static uint64_t nanoseconds(void *owner)
{
	(void)owner;
	return sim_now_ns();
}

static void complain(void *owner, const char *message)
{
	gpu_complain(owner, "%s", message);
}

static void shortcut(void *owner, const char *message)
{
	gpu_shortcut(owner, "%s", message);
}

/* @data is a trap's number, or else an enum sq_error. */
static void raise_from_wave(struct gpu *gpu, const struct job *job, enum sq_encoding encoding,
			    uint32_t data)
{
	struct ih_entry entry = { .client = CLIENT_SHADERS,
				  .source = SOURCE_SQ,
				  .vmid = job->vmid,
				  .node = job->done.node };

	data &= 0xffffff;
	if (gpu->chip->level == GFX9) {
		data <<= encoding == SQ_ERROR ? 20 : 0;
		entry.data[0] = (data & 0xfff) | (data & 0xf000) << 16 | encoding << 26;
		entry.data[1] = data >> 16;
	} else {
		entry.data[0] = data << (encoding == SQ_ERROR ? 21 : 0);
		entry.data[1] = encoding << 6;
	}
	ih_raise(gpu, &entry);
}

static void interrupt(void *owner, void *context, enum amdcp_interrupt source, uint32_t data)
{
	const struct job *job = context;
	struct ih_entry entry = job->done;

	(void)source;
	entry.data[0] = data;
	if (*job->enables & job->done_enable)
		ih_raise(owner, &entry);
}

static void faulted(void *owner, void *context, const struct amdcp_fault *fault)
{
	const struct job *job = context;
	struct ih_entry entry = job->done;
	bool by_shader = fault->client != AMDCP_CLIENT_CP && fault->client != AMDCP_CLIENT_SDMA;

	gpu_trace(owner, "# a queue stopped: %s", fault->message);
	switch (fault->error) {
	case AMDCP_MEMORY_FAULT:
		hub_fault(job->failed_hub ? job->failed_hub : job->hubs[0], job->vmid,
			  fault->address, fault->access, job->verdict,
			  by_shader ? shader_client_ids[fault->client] : job->client_id);
		break;
	case AMDCP_BAD_PACKET:
		entry.source = SOURCE_BAD_OPCODE;
		if (*job->enables & job->bad_packet_enable)
			ih_raise(owner, &entry);
		break;
	case AMDCP_ILLEGAL_INSTRUCTION:
		raise_from_wave(owner, job, SQ_ERROR, SQ_ILLEGAL_INSTRUCTION);
		break;
	case AMDCP_WAVE_VIOLATION:
		raise_from_wave(owner, job, SQ_ERROR, SQ_MEMORY_VIOLATION);
		break;
	case AMDCP_WAVE_TRAP:
		raise_from_wave(owner, job, SQ_INSTRUCTION, fault->trap);
		break;
	}
}

/* A compute queue names its own die's registers as though that were die 0. */
static uint64_t local_address(const struct job *job, uint32_t address)
{
	const struct unit *hub = job->hubs[0];
	uint64_t first = ipd_base(hub->block, 0, 0);

	if (hub->part != &gc_hub_part || address < first || address >= 0x10000)
		return address;
	return address - first + ipd_base(hub->block, hub->instance, 0);
}

static bool read_register(void *owner, void *context, uint32_t address, uint32_t *value)
{
	return gpu_packet_access(owner, local_address(context, address), value, false);
}

static bool write_register(void *owner, void *context, uint32_t address, uint32_t value)
{
	return gpu_packet_access(owner, local_address(context, address), &value, true);
}

static const struct amdcp_ops ops = {
	.translate = translate,
	.read = read_system,
	.write = write_system,
	.nanoseconds = nanoseconds,
	.complain = complain,
	.faulted = faulted,
	.interrupt = interrupt,
	.read_register = read_register,
	.write_register = write_register,
	.shortcut = shortcut,
};

static void create_engines(struct gpu *gpu)
{
	struct amdcp_chip chip = *amdcp_find_chip(gpu->card->model->name);

	chip.dies = 0;
	for (unsigned int i = 0; i < MAX_XCCS; i++) {
		if (!xcc_is_live(gpu, i))
			continue;
		for (unsigned int engine = 0; engine < chip.engines; engine++) {
			for (unsigned int side = 0; side < chip.arrays; side++)
				chip.cu_masks[chip.dies][engine][side] = xcc_working_units(
					gpu->xccs[i], engine * chip.arrays + side);
		}
		chip.dies++;
	}
	gpu->engines = amdcp_create(&chip, &ops, gpu);
	amdcp_set_retire_only(gpu->engines, gpu->retires_only);
}

struct job *job_start(struct gpu *gpu, const struct job *job, struct amdcp_queue_config config)
{
	struct job *copy = sim_alloc(sizeof(*copy));

	if (!gpu->engines)
		create_engines(gpu);
	*copy = *job;
	copy->vmid = config.vmid;
	copy->done.vmid = config.vmid;
	config.context = copy;
	copy->queue = amdcp_queue_create(gpu->engines, &config);
	return copy;
}

void job_ring(struct gpu *gpu, struct job *job, uint64_t value)
{
	amdcp_doorbell(job->queue, value);
	gpu->has_work = true;
}

void job_pause(struct gpu *gpu, struct job *job, bool paused)
{
	amdcp_queue_pause(job->queue, paused);
	gpu->has_work = true;
}

bool job_is_busy(const struct job *job)
{
	return job && amdcp_queue_busy(job->queue) && !amdcp_queue_fault(job->queue);
}

void job_end(struct job *job)
{
	if (job)
		amdcp_queue_destroy(job->queue);
	free(job);
}

void work_run(struct gpu *gpu)
{
	enum amdcp_progress progress;

	if (!gpu->has_work || !sim_is_bus_master(gpu->card))
		return;
	amdcp_set_stable_power(gpu->engines, rlc_counts_events(gpu));
	progress = amdcp_run(gpu->engines);
	gpu->has_work = progress != AMDCP_IDLE;
	if (progress == AMDCP_WORKING)
		sim_tick_soon();
}

void work_end(struct gpu *gpu)
{
	if (gpu->engines)
		amdcp_destroy(gpu->engines);
	gpu->engines = NULL;
	gpu->has_work = false;
}
