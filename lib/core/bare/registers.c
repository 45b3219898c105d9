// SPDX-License-Identifier: MIT
/* Logged register accesses, bounded waits and named stages. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/bare/card.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/log.h"
#include "core/util.h"

#define ALL_ONES 0xffffffffu

/* A wait spins at first. Then it sleeps for an eighth of the time so far, within these bounds. */
#define SPIN_NS	     (20 * NS_PER_US)
#define PAUSE_MIN_NS (20 * NS_PER_US)
#define PAUSE_MAX_NS (10 * NS_PER_MS)

#define LOG_TEXT_MAX 1024

/* Under the log's lock. */
static void end_repeats(struct bare_card *card)
{
	if (card->repeated.count > 1)
		log_line(card->bus, "R %08" PRIx64 " %08x, %" PRIu64 " more times",
			 card->repeated.offset, card->repeated.value, card->repeated.count - 1);
	card->repeated.count = 0;
}

void bare_log(struct bare_card *card, const char *format, ...)
{
	char text[LOG_TEXT_MAX];
	va_list args;

	if (!card->logs)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pthread_mutex_lock(&card->log_lock);
	end_repeats(card);
	log_line(card->bus, "%s", text);
	pthread_mutex_unlock(&card->log_lock);
}

static void log_read(struct bare_card *card, uint64_t offset, uint32_t value)
{
	pthread_mutex_lock(&card->log_lock);
	if (card->repeated.offset != offset || card->repeated.value != value)
		end_repeats(card);
	if (!card->repeated.count++)
		log_line(card->bus, "R %08" PRIx64 " %08x", offset, value);
	card->repeated.offset = offset;
	card->repeated.value = value;
	pthread_mutex_unlock(&card->log_lock);
}

static bool is_register(const struct bare_card *card, uint64_t offset)
{
	return !(offset % sizeof(uint32_t)) &&
	       range_fits(offset, sizeof(uint32_t), card->registers.bytes);
}

uint32_t bare_read(struct bare_card *card, uint64_t offset)
{
	uint32_t value = ALL_ONES;

	if (is_register(card, offset))
		value = shared_read32(card->registers.base + offset);
	barrier_read();
	if (card->is_revoked)
		value = ALL_ONES;
	if (card->logs)
		log_read(card, offset, value);
	return value;
}

void bare_write(struct bare_card *card, uint64_t offset, uint32_t value)
{
	/* First, so that the log has the write that hangs a machine. */
	bare_log(card, "W %08" PRIx64 " %08x", offset, value);
	barrier_write();
	if (is_register(card, offset))
		shared_write32(card->registers.base + offset, value);
}

void bare_delay(uint64_t ns)
{
	uint64_t now = clock_now_ns(), end = now + ns;

	for (; now < end; now = clock_now_ns())
		clock_sleep_ns(end - now);
}

/* The last look comes after the deadline, so a thread that was kept off the CPU misses nothing. */
static int poll_until(struct bare_card *card, uint64_t timeout_ns, int (*check)(void *context),
		      void *context)
{
	uint64_t start = clock_now_ns();

	for (;;) {
		uint64_t waited = clock_now_ns() - start;
		int err = check(context);

		if (err != -EAGAIN)
			return err;
		if (card->is_revoked || waited >= timeout_ns)
			return bare_check_alive(card) ?: -EAGAIN;
		if (waited > SPIN_NS)
			clock_sleep_ns(MIN(MAX(waited / 8, PAUSE_MIN_NS), PAUSE_MAX_NS));
	}
}

int bare_poll(struct bare_card *card, const char *what, uint64_t timeout_ns,
	      int (*check)(void *context), void *context)
{
	int err = poll_until(card, timeout_ns, check, context);

	if (err == -EAGAIN)
		return error_set(-ETIMEDOUT, "%s did not come in %.3g s", what,
				 (double)timeout_ns / NS_PER_S);
	return err;
}

struct waiting {
	struct bare_card *card;
	const struct bare_wait *wait;
	uint32_t value;
};

static int check_register(void *context)
{
	struct waiting *waiting = context;
	const struct bare_wait *wait = waiting->wait;
	uint32_t value = wait->read ? wait->read(wait->context, wait->offset) :
				      bare_read(waiting->card, wait->offset);

	waiting->value = waiting->card->is_revoked ? ALL_ONES : value;
	if (waiting->value == ALL_ONES)
		return -EAGAIN;
	return ((value & wait->mask) == wait->value) != wait->differs ? 0 : -EAGAIN;
}

int bare_wait(struct bare_card *card, const struct bare_wait *wait, uint32_t *seen)
{
	struct waiting waiting = { .card = card, .wait = wait };
	int err = poll_until(card, wait->timeout_ns, check_register, &waiting);
	double seconds = (double)wait->timeout_ns / NS_PER_S;

	if (seen)
		*seen = waiting.value;
	if (err != -EAGAIN)
		return err;
	if (waiting.value == ALL_ONES)
		return error_set(-EIO,
				 "%s (0x%" PRIx64 ") read all ones for %.3g s: "
				 "the card is in reset or has left the bus",
				 wait->name, wait->offset, seconds);
	return error_set(-ETIMEDOUT,
			 "%s (0x%" PRIx64 ") still reads 0x%08x after %.3g s; "
			 "its bits 0x%x should %s 0x%x",
			 wait->name, wait->offset, waiting.value, seconds, wait->mask,
			 wait->differs ? "differ from" : "be", wait->value);
}

int bare_run_stages(struct bare_card *card, const char *activity, const struct bare_stage *stages,
		    size_t count, void *context)
{
	const char *outer = card->stage;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		card->stage = stages[i].name;
		bare_log(card, "%s stage '%s'", activity, stages[i].name);
		err = stages[i].run(context);
		if (err) {
			error_format_prefix("%s stage '%s'", activity, stages[i].name);
			bare_log(card, "failed: %s", rig_error_message());
		}
	}
	card->stage = outer;
	return err;
}
