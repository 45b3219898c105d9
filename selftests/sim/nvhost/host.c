// SPDX-License-Identifier: MIT
/* Channels, their turns, and what a fault does to them. */
#include <stdarg.h>
#include <stdio.h>

#include "nvhost/engines.h"

/* In instructions of a warp, or words of a pushbuffer. */
#define TURN 2048

void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		abort();
	return memory;
}

uint64_t now(const struct nvhost *host)
{
	return host->ops.nanoseconds(host->owner);
}

struct nvhost *nvhost_create(const struct nvhost_chip *chip, const struct nvhost_ops *ops,
			     void *owner)
{
	struct nvhost *host = allocate(sizeof(*host));

	host->chip = chip;
	host->ops = *ops;
	host->owner = owner;
	TAILQ_INIT(&host->channels);
	return host;
}

void nvhost_destroy(struct nvhost *host)
{
	for (struct nvhost_channel *channel = TAILQ_FIRST(&host->channels), *next; channel;
	     channel = next) {
		next = TAILQ_NEXT(channel, link);
		nvhost_channel_destroy(channel);
	}
	free(host);
}

const struct nvhost_chip *nvhost_chip(const struct nvhost *host)
{
	return host->chip;
}

void nvhost_retire_only(struct nvhost *host)
{
	host->retire_only = true;
}

struct nvhost_counts nvhost_counts(const struct nvhost *host)
{
	return host->counts;
}

struct nvhost_channel *nvhost_channel_create(struct nvhost *host,
					     const struct nvhost_channel_config *config)
{
	struct nvhost_channel *channel = allocate(sizeof(*channel)), *other;

	channel->host = host;
	channel->config = *config;
	channel->config.group = config->group ?: channel;
	channel->announced = allocate(config->entries * sizeof(*channel->announced));
	channel->visible = SCOPE_SYSTEM;
	TAILQ_FOREACH(other, &host->channels, link) {
		if (other->config.group != channel->config.group)
			continue;
		if (other->config.subcontext == config->subcontext)
			channel->compute = other->compute;
		channel->faulted = other->faulted;
		channel->fault = other->fault;
	}
	if (!channel->compute)
		channel->compute = allocate(sizeof(*channel->compute));
	channel->compute->users++;
	TAILQ_INSERT_TAIL(&host->channels, channel, link);
	return channel;
}

void nvhost_channel_destroy(struct nvhost_channel *channel)
{
	drop_grids(channel);
	TAILQ_REMOVE(&channel->host->channels, channel, link);
	if (!--channel->compute->users) {
		free(channel->compute);
		channel->host->cached_group = NULL;
	}
	free(channel->announced);
	free(channel);
}

void nvhost_channel_add_object(struct nvhost_channel *channel, uint32_t class)
{
	channel->has_compute |= class == channel->host->chip->compute_class;
	channel->has_copy |= class == channel->host->chip->copy_class;
}

void nvhost_channel_schedule(struct nvhost_channel *channel, bool scheduled)
{
	channel->scheduled = scheduled;
}

/* NV_CTRL_VF_DOORBELL in dev_ctrl.ref.txt */
uint32_t nvhost_channel_token(const struct nvhost_channel *channel)
{
	return channel->host->chip->token_enable | channel->config.runlist << 16 |
	       channel->config.id;
}

static bool has_work(const struct nvhost_channel *channel)
{
	return !channel->faulted &&
	       (has_methods(channel) || channel->grid_count || channel->copy_busy);
}

bool nvhost_channel_busy(const struct nvhost_channel *channel)
{
	return has_work(channel) || (channel->rung && !channel->faulted);
}

const struct nvhost_fault *nvhost_channel_fault(const struct nvhost_channel *channel)
{
	return channel->faulted ? &channel->fault : NULL;
}

void nvhost_doorbell(struct nvhost *host, uint32_t token)
{
	struct nvhost_channel *channel;
	char message[80];

	TAILQ_FOREACH(channel, &host->channels, link) {
		if (nvhost_channel_token(channel) == token) {
			channel->rung = true;
			return;
		}
	}
	snprintf(message, sizeof(message),
		 "the doorbell was given %#x, which is no channel's token", token);
	host->ops.complain(host->owner, message);
}

void nvhost_doorbell_all(struct nvhost *host)
{
	struct nvhost_channel *channel;

	TAILQ_FOREACH(channel, &host->channels, link)
		channel->rung = true;
}

void interrupt(struct nvhost_channel *channel)
{
	struct nvhost *host = channel->host;

	if (host->ops.interrupt)
		host->ops.interrupt(host->owner, channel->config.context);
}

/* An NvNotification of nvgputypes.h. Its status is written last. */
static void notify(struct nvhost_channel *channel)
{
	const uint32_t failed = 0xffff, graphics = 1, first_copy = 9;
	struct nvhost_place notifier = channel->config.notifier;
	uint32_t error = channel->fault.error;
	uint32_t status = failed << 16 | (channel->config.graphics ? graphics : first_copy);
	uint64_t time = now(channel->host);

	if (notifier.aperture == NVHOST_NOWHERE)
		return;
	write_place(channel->host, notifier, &time, sizeof(time));
	write_place(channel->host, place_at(notifier, 8), &error, sizeof(error));
	write_place(channel->host, place_at(notifier, 12), &status, sizeof(status));
}

void raise_fault(struct nvhost_channel *channel, const struct nvhost_fault *fault)
{
	struct nvhost *host = channel->host;
	struct nvhost_channel *member;

	TAILQ_FOREACH(member, &host->channels, link) {
		if (member->config.group != channel->config.group || member->faulted)
			continue;
		member->faulted = true;
		member->fault = *fault;
		notify(member);
		if (host->ops.faulted)
			host->ops.faulted(host->owner, member->config.context, fault);
	}
}

static PRINTF(3) void describe(const struct nvhost_channel *channel, struct nvhost_fault *fault,
			       const char *format, ...)
{
	int start = snprintf(fault->message, sizeof(fault->message),
			     "channel %u: ", channel->config.id);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(fault->message + start, sizeof(fault->message) - start, format, arguments);
	va_end(arguments);
}

enum outcome reject(struct nvhost_channel *channel, enum nvhost_error error, const char *format,
		    ...)
{
	struct nvhost_fault fault = { .error = error };
	char cause[sizeof(fault.message)];
	va_list arguments;

	if (channel->faulted)
		return DONE;
	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	describe(channel, &fault, "%s", cause);
	channel->host->ops.complain(channel->host->owner, fault.message);
	raise_fault(channel, &fault);
	return DONE;
}

void shortcut(struct nvhost_channel *channel, const char *format, ...)
{
	struct nvhost *host = channel->host;
	struct nvhost_fault fault;
	char cause[sizeof(fault.message)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	describe(channel, &fault, "%s", cause);
	(host->ops.shortcut ?: host->ops.complain)(host->owner, fault.message);
}

/* Methods run ahead of the engines as far as they can, which shows a missing wait. */
static bool take_step(struct nvhost_channel *channel)
{
	struct nvhost *host = channel->host;
	bool moved = run_methods(channel);

	if (channel->faulted)
		return false;
	if (moved)
		channel->work_after = host->retire_only ? 0 : now(host) + LATENCY_NANOSECONDS;
	if (!has_methods(channel) && now(host) < channel->work_after)
		return moved;
	moved |= run_grids(channel);
	moved |= run_copy(channel);
	return moved && !channel->faulted;
}

static enum nvhost_progress take_turn(struct nvhost_channel *channel)
{
	struct nvhost *host = channel->host;
	bool moved = false;

	if (channel->faulted)
		drop_grids(channel);
	if (!nvhost_channel_busy(channel))
		return NVHOST_IDLE;
	if (!channel->scheduled ||
	    (host->ops.may_run && !host->ops.may_run(host->owner, channel->config.context)))
		return NVHOST_WAITING;

	memset(host->recent, 0, sizeof(host->recent));
	host->budget = TURN;
	if (channel->rung) {
		if (!has_work(channel) && !host->retire_only)
			channel->fetch_after = now(host) + LATENCY_NANOSECONDS;
		channel->rung = false;
		read_put(channel);
	}
	if (has_work(channel) && now(host) < channel->fetch_after)
		return NVHOST_WAITING;
	while (host->budget > 0 && has_work(channel) && take_step(channel))
		moved = true;
	if (!has_work(channel))
		check_flushed(channel);
	/* What it released may be what another waits for. */
	if (moved)
		return NVHOST_WORKING;
	return has_work(channel) ? NVHOST_WAITING : NVHOST_IDLE;
}

enum nvhost_progress nvhost_run(struct nvhost *host)
{
	enum nvhost_progress most = NVHOST_IDLE;
	struct nvhost_channel *channel;

	TAILQ_FOREACH(channel, &host->channels, link) {
		enum nvhost_progress progress = take_turn(channel);

		most = progress > most ? progress : most;
	}
	return most;
}
