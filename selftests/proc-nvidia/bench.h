/* SPDX-License-Identifier: MIT */
/*
 * A simulated card, its /proc/rigN and the kernel's log, for tests that run inside scripts/vm.
 * Each test is a process of its own, so no text that these return is ever freed. If the bench
 * itself fails, they say why and abort.
 */
#ifndef PROC_NVIDIA_BENCH_H
#define PROC_NVIDIA_BENCH_H

#include <stdio.h>

#include "facts.h"

#define PRINTF(index) __attribute__((format(printf, index, (index) + 1), returns_nonnull))

enum holder {
	HELD,
	CLAIMED
};

struct card {
	const struct facts *is;
	const char *bus, *dir;
	int log;
};

/* The bus address of the NVIDIA card with this device id, or NULL. */
const char *find_card(unsigned int device_id);
/* Loads rig.ko if need be, and finds the card's folder. */
void attach_card(struct card *card, const char *bus);
/* Also gives the card to @holder, in good order, with pramin=1. */
void open_card(struct card *card, const struct facts *is, enum holder holder);
/* Ends every fault, and returns the model's complaints. */
const char *close_card(struct card *card);
void reload_module(void);
void set_pramin(bool allowed);
/* The registers, behind rig.ko's back. */
volatile uint32_t *map_bar0(const struct card *card);

const char *text(const char *format, ...) PRINTF(1);
/* A file's text, or if it cannot be read the name of the errno. */
const char *show(struct card *card, const char *format, ...) PRINTF(2);
/* "ok", or the name of the errno. */
const char *store(struct card *card, const char *file, const char *format, ...) PRINTF(3);
/* A command to the model, and its reply less the last newline. */
const char *ask(const struct card *card, const char *format, ...) PRINTF(2);
uint64_t counter(const struct card *card, const char *name);

/* What the kernel has logged of this card since the last call. */
const char *logged(const struct card *card);
/* "ERRNO, 1 line" if @outcome is that errno and one line has been logged since the last call. */
const char *with_log(const struct card *card, const char *outcome);

/*
 * NULL if @got matches, where a '?' in @expected stands for any character; else the first line that
 * differs.
 */
const char *difference(const char *expected, const char *got);

#define EXPECT_TEXT(expected, got)                                   \
	do {                                                         \
		const char *differs = difference((expected), (got)); \
		EXPECT_STREQ("", differs ? differs : "");            \
	} while (0)

#define EXPECT_REFUSAL(errno_name, outcome) \
	EXPECT_STREQ(#errno_name ", 1 line", with_log(&self->card, (outcome)))

#define MODEL_VARIANT(fixture, model)       \
	FIXTURE_VARIANT_ADD(fixture, model) \
	{                                   \
		.is = &model##_facts        \
	}

/* A fixture whose tests run on each model, and fail if the model complains. */
#define ON_EVERY_MODEL(fixture, holder)                      \
	FIXTURE(fixture)                                     \
	{                                                    \
		struct card card;                            \
	};                                                   \
	FIXTURE_VARIANT(fixture)                             \
	{                                                    \
		const struct facts *is;                      \
	};                                                   \
	FIXTURE_SETUP(fixture)                               \
	{                                                    \
		open_card(&self->card, variant->is, holder); \
	}                                                    \
	FIXTURE_TEARDOWN(fixture)                            \
	{                                                    \
		EXPECT_STREQ("", close_card(&self->card));   \
	}                                                    \
	MODEL_VARIANT(fixture, gk110);                       \
	MODEL_VARIANT(fixture, gm204);                       \
	MODEL_VARIANT(fixture, gp106);                       \
	MODEL_VARIANT(fixture, gv100);                       \
	MODEL_VARIANT(fixture, tu102);                       \
	MODEL_VARIANT(fixture, ga100);                       \
	MODEL_VARIANT(fixture, gh100);                       \
	MODEL_VARIANT(fixture, ga106);                       \
	MODEL_VARIANT(fixture, ad102);                       \
	MODEL_VARIANT(fixture, gb202)

/* A test of such a fixture, with time enough for a machine that is busy with other things. */
#define CARD_TEST(fixture, name) TEST_F_TIMEOUT(fixture, name, 300)

#define CARD (&self->card)
#define IS   (variant->is)

#endif
