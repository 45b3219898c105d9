// SPDX-License-Identifier: MIT
/* Firmware files, and mappings whose file has gone. It works in $SCRATCH. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <lzma.h>
#include <zstd.h>

#include "core/bare/firmware.h"
#include "core/bare/revoked.h"
#include "core/bare/unpack.h"
#include "library/claims.h"

#define PLAIN_BYTES (600 << 10)
#define PAGES	    (3 * (size_t)getpagesize())

static uint8_t plain[PLAIN_BYTES], packed[PLAIN_BYTES];

static size_t pack(unpack_fn *method)
{
	size_t bytes = 0;

	for (size_t i = 0; i < PLAIN_BYTES; i++)
		plain[i] = i * i >> 9 & 3;
	if (method == unpack_zstd)
		return ZSTD_compress(packed, sizeof(packed), plain, sizeof(plain), 1);
	if (lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, plain, sizeof(plain), packed, &bytes,
				    sizeof(packed)))
		abort();
	return bytes;
}

static int save(const char *path, const void *data, size_t bytes)
{
	int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);

	if (fd < 0 || write(fd, data, bytes) != (ssize_t)bytes)
		abort();
	return fd;
}

static void enter_scratch(void)
{
	char name[] = "XXXXXX";

	if (chdir(getenv("SCRATCH") ?: "/tmp") || !mkdtemp(name) || chdir(name) ||
	    mkdir("given", 0700) || mkdir("listed", 0700))
		abort();
}

TEST(compressed_data_comes_back_whole_or_is_refused)
{
	unpack_fn *const methods[] = { unpack_zstd, unpack_xz };

	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		size_t stored = pack(methods[i]), bytes;
		void *data;

		ASSERT_OK(methods[i](packed, stored, PLAIN_BYTES, &data, &bytes));
		ASSERT_EQ(PLAIN_BYTES, bytes);
		EXPECT_EQ(0, memcmp(plain, data, bytes));
		free(data);
		EXPECT_REFUSED(methods[i](packed, stored, PLAIN_BYTES - 1, &data, &bytes), -EFBIG,
			       "more than");
		for (size_t cut = 0; cut < stored; cut += stored / 7)
			EXPECT_EQ(-ENOEXEC, methods[i](packed, cut, PLAIN_BYTES, &data, &bytes));
		packed[0] ^= 1;
		EXPECT_REFUSED(methods[i](packed, stored, PLAIN_BYTES, &data, &bytes), -ENOEXEC,
			       "corrupt");
	}
	EXPECT_NO_LEAK();
}

TEST(the_callers_folders_come_first_and_a_missing_file_names_them_all)
{
	const char *const folders[] = { "absent", "given", NULL };
	struct firmware firmware;

	enter_scratch();
	setenv("RIG_FIRMWARE_PATH", ":other:listed", 1);
	EXPECT_REFUSED(firmware_load(folders, "x.bin", "a-package", &firmware), -ENOENT,
		       "x.bin, plain, .zst or .xz, in absent, given, other, listed, ");
	EXPECT_NE(NULL, strstr(rig_error_message(), "/lib/firmware; install a-package"));

	close(save("listed/x.bin", "plain", 5));
	ASSERT_OK(firmware_load(folders, "x.bin", "", &firmware));
	EXPECT_STREQ("listed/x.bin", firmware.path);
	firmware_free(&firmware);

	close(save("given/x.bin.xz", packed, pack(unpack_xz)));
	ASSERT_OK(firmware_load(folders, "x.bin", "", &firmware));
	EXPECT_EQ(PLAIN_BYTES, firmware.bytes);
	firmware_free(&firmware);

	close(save("given/x.bin", "", 0));
	EXPECT_REFUSED(firmware_load(folders, "x.bin", "", &firmware), -ENOEXEC,
		       "given/x.bin is empty");
	EXPECT_NO_LEAK();
}

/* A file that is cut short gives SIGBUS as a revoked card does. */
static volatile uint8_t *map_and_revoke(const char *name, int *fd)
{
	void *mapping;

	*fd = save(name, plain, PAGES);
	mapping = mmap(NULL, PAGES, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
	if (mapping == MAP_FAILED || ftruncate(*fd, 0))
		abort();
	return mapping;
}

TEST(a_watched_files_revoked_mapping_becomes_zeros)
{
	struct sigaction before, after;
	volatile uint8_t *mapping;
	atomic_bool flag = false;
	int fd;

	enter_scratch();
	mapping = map_and_revoke("card", &fd);
	sigaction(SIGBUS, NULL, &before);
	ASSERT_OK(revoked_watch(fd, &flag));
	mapping[PAGES - 1] = 7;
	EXPECT_TRUE((bool)flag);
	EXPECT_EQ(0, mapping[0]);
	revoked_forget(&flag);
	sigaction(SIGBUS, NULL, &after);
	EXPECT_EQ(before.sa_handler, after.sa_handler);
}

TEST_SIGNAL(any_other_bus_error_still_kills, SIGBUS)
{
	volatile uint8_t *mapping;
	atomic_bool flag = false;
	int watched, other;

	enter_scratch();
	signal(SIGBUS, SIG_DFL);
	map_and_revoke("card", &watched);
	mapping = map_and_revoke("file", &other);
	ASSERT_OK(revoked_watch(watched, &flag));
	mapping[0] = 7;
}

TEST_HARNESS_MAIN
