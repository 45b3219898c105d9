// SPDX-License-Identifier: MIT
/* Streams: a thread for each, which does its work in order and a little late. */
#include <signal.h>
#include <time.h>

#include "cuda/driver.h"

/* From submission to start, so that a caller who does not wait sees no result. */
#define LATENCY_NANOSECONDS 200000

struct work *work_hold(struct work *work)
{
	if (work)
		work->references++;
	return work;
}

void work_drop(struct work *work)
{
	if (work && !--work->references)
		free(work);
}

void work_await(struct work *work, struct work *other)
{
	if (!other || other->done)
		return;
	work->awaited = reallocarray(work->awaited, work->awaited_count + 1, sizeof(struct work *));
	if (!work->awaited)
		abort();
	work->awaited[work->awaited_count++] = work_hold(other);
}

void work_wait(struct work *work)
{
	work_hold(work);
	while (work && !work->done)
		wait_for_change();
	work_drop(work);
}

/* A failed context waits for no other. */
static void wait_for_awaited(struct work *work, const struct context *context)
{
	for (size_t i = 0; i < work->awaited_count; i++) {
		while (!work->awaited[i]->done && !(context && context->error))
			wait_for_change();
		work_drop(work->awaited[i]);
	}
	free(work->awaited);
}

/* For what has been submitted so far. */
void context_wait(struct context *context)
{
	struct work everything = { 0 };
	struct stream *stream;

	LIST_FOREACH(stream, &context->streams, sibling)
		work_await(&everything, stream->last);
	wait_for_awaited(&everything, NULL);
}

bool context_is_busy(const struct context *context)
{
	const struct stream *stream;

	LIST_FOREACH(stream, &context->streams, sibling)
		if (stream->last)
			return true;
	return false;
}

static void sleep_until(uint64_t time)
{
	struct timespec until = { time / 1000000000, time % 1000000000 };

	if (nanoseconds() < time)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void do_first_work(struct stream *stream)
{
	struct context *context = stream->object.context;
	struct work *work = STAILQ_FIRST(&stream->queue);
	CUresult result = CUDA_SUCCESS;

	wait_for_awaited(work, context);
	if (!context->error) {
		unlock_driver();
		sleep_until(work->time);
		if (work->run)
			result = work->run(work);
		lock_driver();
	}
	if (result && !context->error)
		__atomic_store_n(&context->error, result, __ATOMIC_RELAXED);
	if (work->finish)
		work->finish(work);
	work->time = nanoseconds();
	work->done = true;
	STAILQ_REMOVE_HEAD(&stream->queue, link);
	if (stream->last == work)
		stream->last = NULL;
	work_drop(work);
	announce_change();
}

static void free_stream(struct stream *stream)
{
	LIST_REMOVE(stream, sibling);
	pthread_cond_destroy(&stream->wake);
	free(stream);
	announce_change();
}

static void *serve(void *argument)
{
	struct stream *stream = argument;

	lock_driver();
	while (stream->last || !stream->destroyed) {
		if (stream->last)
			do_first_work(stream);
		else
			wait_on(&stream->wake);
	}
	free_stream(stream);
	unlock_driver();
	return NULL;
}

/* The thread takes none of the program's signals. */
static void start_thread(struct stream *stream)
{
	sigset_t all, callers;
	pthread_t thread;

	sigfillset(&all);
	sigdelset(&all, SIGSEGV);
	pthread_sigmask(SIG_SETMASK, &all, &callers);
	if (pthread_create(&thread, NULL, serve, stream)) {
		complain(CUDA_SUCCESS, "the host has no thread for another stream");
		abort();
	}
	pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &callers, NULL);
	stream->has_thread = true;
}

/* The default stream and the blocking streams of its context wait for each other. */
static void await_implicitly(struct work *work, const struct stream *stream)
{
	const struct context *context = stream->object.context;
	const struct stream *other;

	if (stream != context->default_stream) {
		if (stream->blocking)
			work_await(work, context->default_stream->last);
		return;
	}
	LIST_FOREACH(other, &context->streams, sibling)
		if (other->blocking && other != stream)
			work_await(work, other->last);
}

void submit(struct stream *stream, struct work *work)
{
	if (capture_of(stream))
		complain(CUDA_SUCCESS, "only empty captures are simulated");
	await_implicitly(work_hold(work), stream);
	work->time = nanoseconds() + (settings()->retires_only ? 0 : LATENCY_NANOSECONDS);
	STAILQ_INSERT_TAIL(&stream->queue, work, link);
	stream->last = work;
	if (!stream->has_thread)
		start_thread(stream);
	pthread_cond_signal(&stream->wake);
}

/* Its work still runs. */
static void release_stream(struct object *object)
{
	struct stream *stream = (struct stream *)object;

	capture_drop(capture_of(stream));
	stream->destroyed = true;
	if (stream->has_thread)
		pthread_cond_signal(&stream->wake);
	else
		free_stream(stream);
}

struct stream *stream_create(struct context *context, bool blocking)
{
	struct stream *stream = allocate(sizeof(*stream));

	stream->blocking = blocking;
	pthread_cond_init(&stream->wake, NULL);
	STAILQ_INIT(&stream->queue);
	LIST_INSERT_HEAD(&context->streams, stream, sibling);
	object_add(&stream->object, STREAM, context, release_stream);
	return stream;
}

CUresult find_stream(struct call *call, CUstream handle, struct stream **stream)
{
	if (!handle || handle == CU_STREAM_LEGACY) {
		if (!call->context)
			TRY(call_in_current(call));
		*stream = call->context->default_stream;
		return CUDA_SUCCESS;
	}
	FIND(*stream, STREAM, handle);
	if (!call->context)
		return call_in(call, (*stream)->object.context);
	return (*stream)->object.context == call->context ? CUDA_SUCCESS :
							    CUDA_ERROR_INVALID_HANDLE;
}

/* A priority is a hint, and one out of range is clamped, so any will do. */
CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned int flags, int priority)
{
	ENTER_CURRENT();
	(void)priority;
	REQUIRE(handle && !(flags & ~CU_STREAM_NON_BLOCKING));
	*handle = as_pointer(stream_create(call.context, !flags)->object.handle);
	return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *handle, unsigned int flags)
{
	return cuStreamCreateWithPriority(handle, flags, 0);
}

CUresult cuStreamDestroy_v2(CUstream handle)
{
	struct stream *stream;

	ENTER();
	TRY(find_stream(&call, handle, &stream));
	if (stream->object.internal)
		return CUDA_ERROR_INVALID_HANDLE;
	object_destroy(&stream->object);
	return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream handle)
{
	const struct stream *other;
	struct stream *stream;

	ENTER();
	TRY(find_stream(&call, handle, &stream));
	LIST_FOREACH(other, &call.context->streams, sibling)
		if (other->last &&
		    (other == stream || (other->blocking && stream->object.internal)))
			return CUDA_ERROR_NOT_READY;
	return CUDA_SUCCESS;
}

void stream_wait(struct stream *stream)
{
	struct work everything = { 0 };

	work_await(&everything, stream->last);
	if (stream->object.internal)
		await_implicitly(&everything, stream);
	wait_for_awaited(&everything, NULL);
}

CUresult cuStreamSynchronize(CUstream handle)
{
	struct stream *stream;

	ENTER();
	TRY(find_stream(&call, handle, &stream));
	stream_wait(stream);
	return call.context->error;
}

struct host_call {
	struct work work;
	CUhostFn function;
	void *data;
};

static CUresult call_host(struct work *work)
{
	struct host_call *host = (struct host_call *)work;

	in_host_function = true;
	host->function(host->data);
	in_host_function = false;
	return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void *data)
{
	struct host_call host = { { .run = call_host }, function, data };
	struct stream *stream;

	ENTER();
	TRY(find_stream(&call, handle, &stream));
	REQUIRE(function);
	submit(stream, duplicate(&host, sizeof(host)));
	return CUDA_SUCCESS;
}
