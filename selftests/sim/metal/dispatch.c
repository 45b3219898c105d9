// SPDX-License-Identifier: MIT
/* Runs a kernel's threads, one after another. Those that meet at barriers take turns as fibres. */
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "metal/metal.h"

#define STACK_BYTES 32768
#define DIRT	    0xd7

struct thread {
	ucontext_t context;
	const struct shader *shader;
	bool is_done;
	uint32_t positions[SOURCE_COUNT][3];
	void *arguments[PARAMETERS_MAX];
};

static __thread ucontext_t scheduler;
static __thread struct thread *running;

EXPORTED void sim_metal_barrier(void);
void sim_metal_barrier(void)
{
	REQUIRE(running, "the stand-in takes a barrier only in a kernel's own body");
	swapcontext(&running->context, &scheduler);
}

static void run_fibre(void)
{
	running->shader->run(running->arguments);
	running->is_done = true;
}

static uint64_t volume(struct size size)
{
	return size.width * size.height * size.depth;
}

static void place(struct thread *thread, const struct dispatch *dispatch, uint64_t group,
		  uint64_t number, void *shared)
{
	const uint64_t groups[] = { dispatch->groups.width, dispatch->groups.height,
				    dispatch->groups.depth };
	const uint64_t threads[] = { dispatch->threads.width, dispatch->threads.height,
				     dispatch->threads.depth };

	for (int axis = 0; axis < 3; group /= groups[axis], number /= threads[axis], axis++) {
		thread->positions[FROM_THREAD_IN_GRID][axis] =
			group % groups[axis] * threads[axis] + number % threads[axis];
		thread->positions[FROM_THREAD_IN_GROUP][axis] = number % threads[axis];
		thread->positions[FROM_GROUP_IN_GRID][axis] = group % groups[axis];
		thread->positions[FROM_THREADS_PER_GROUP][axis] = threads[axis];
		thread->positions[FROM_GROUPS_PER_GRID][axis] = groups[axis];
		thread->positions[FROM_THREADS_PER_GRID][axis] = groups[axis] * threads[axis];
	}
	thread->shader = dispatch->shader;
	thread->is_done = false;
	for (size_t i = 0; i < thread->shader->parameter_count; i++) {
		enum source source = thread->shader->parameters[i].source;

		thread->arguments[i] = source == FROM_THREADGROUP ? shared :
				       dispatch->bound[i] ?:
								    thread->positions[source];
	}
}

static void start_fibre(struct thread *thread, char *stack)
{
	getcontext(&thread->context);
	thread->context.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
	thread->context.uc_link = &scheduler;
	makecontext(&thread->context, run_fibre, 0);
}

static void resume(struct thread *thread)
{
	running = thread;
	swapcontext(&scheduler, &thread->context);
	running = NULL;
}

static void take_turns(struct thread *threads, size_t count)
{
	for (size_t done = 0; !done;) {
		for (size_t i = 0; i < count; i++) {
			resume(&threads[i]);
			done += threads[i].is_done;
		}
		REQUIRE(!done || done == count, "only some threads of %s reach a barrier",
			threads->shader->name);
	}
}

void run_dispatch(const struct dispatch *dispatch)
{
	size_t count = volume(dispatch->threads),
	       fibres = dispatch->shader->has_barrier ? count : 0;
	struct thread *threads = must(calloc(fibres + 1, sizeof(*threads)));
	char *stacks = must(malloc(fibres * STACK_BYTES + 1));
	void *shared = memset(must(malloc(THREADGROUP_BYTES)), DIRT, THREADGROUP_BYTES);

	for (uint64_t group = 0; group < volume(dispatch->groups); group++) {
		for (size_t i = 0; i < count; i++) {
			place(&threads[fibres ? i : 0], dispatch, group, i, shared);
			if (fibres)
				start_fibre(&threads[i], stacks + i * STACK_BYTES);
			else
				dispatch->shader->run(threads->arguments);
		}
		if (fibres)
			take_turns(threads, count);
	}
	free(shared);
	free(stacks);
	free(threads);
}
