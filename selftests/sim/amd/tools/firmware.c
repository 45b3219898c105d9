// SPDX-License-Identifier: MIT
/*
 * amd-firmware DIR: writes DIR/amdgpu with every file that the four cards need, for where the real
 * ones cannot be had. The headers are those of amdgpu_ucode.h, at the versions that the real files
 * have. The images are noise, and no real card would take them.
 */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HEADER_ROOM  0x200
#define COMMON_WORDS 8

struct file {
	uint32_t words[0x10000];
	uint32_t used;	 /* in bytes */
	uint32_t fields; /* the header's dwords so far */
	uint32_t noise;
};

static void put(struct file *file, uint32_t field)
{
	file->words[file->fields++] = field;
}

static void put_zeros(struct file *file, unsigned int count)
{
	file->fields += count;
}

/* Returns its offset. */
static uint32_t add_image(struct file *file, uint32_t size)
{
	uint32_t offset = file->used;

	for (; file->used < offset + size; file->used += 4) {
		file->noise = file->noise * 1664525 + 1013904223;
		file->words[file->used / 4] = file->noise;
	}
	return offset;
}

static void put_size_and_offset(struct file *file, uint32_t size)
{
	put(file, size);
	put(file, add_image(file, size));
}

/* Each of these fills in what follows the common header, and returns its ucode_size_bytes. */

static uint32_t all_images(const struct file *file)
{
	return file->used - HEADER_ROOM;
}

/* @parts are of enum psp_fw_type, in the real file's order. The header's size leaves them out. */
static void add_system(struct file *file, uint32_t *entry, const char *parts)
{
	for (; *parts; parts++) {
		uint32_t size = 0x900 + 0x120 * *parts;

		*entry++ = (uint8_t)*parts;
		*entry++ = 0x7f0000;
		*entry++ = add_image(file, size) - HEADER_ROOM;
		*entry++ = size;
	}
}

static uint32_t sos(struct file *file, const char *parts)
{
	put(file, strlen(parts));
	add_system(file, &file->words[file->fields], parts);
	return all_images(file);
}

/* The two systems have the same key database, as the real ones do. */
static uint32_t sos_with_aux(struct file *file, const char *parts)
{
	size_t count = strlen(parts), kdb = strchr(parts, 3) - parts;
	uint32_t *entries = &file->words[COMMON_WORDS + 2];

	put(file, 2 * count);
	put(file, count);
	add_system(file, entries, parts);
	add_system(file, entries + 4 * count, parts);
	entries[4 * (count + kdb) + 2] = entries[4 * kdb + 2];
	return all_images(file);
}

static uint32_t smu_v2_0(struct file *file, const char *unused)
{
	uint32_t size = 0x3e00;

	(void)unused;
	add_image(file, size);
	put(file, 0x20000);
	put(file, add_image(file, 0x16b4));
	put(file, 0x16b4);
	return size;
}

static void put_tables(struct file *file, const uint32_t *ids, uint32_t count)
{
	uint32_t *entry = &file->words[file->used / 4];

	put(file, 0x20000);
	put(file, count);
	put(file, add_image(file, 12 * count));
	for (uint32_t i = 0; i < count; i++) {
		*entry++ = ids[i];
		*entry++ = add_image(file, 0x480);
		*entry++ = 0x480;
	}
}

static uint32_t smu_v2_1(struct file *file, const char *unused)
{
	static const uint32_t ids[] = { 0xe50, 0x8f21 };
	uint32_t size = 0x3e00;

	(void)unused;
	add_image(file, size);
	put_tables(file, ids, COUNT(ids));
	return size;
}

static uint32_t p2s_tables(struct file *file, const char *unused)
{
	static const uint32_t ids[] = { 0x50325341, 0x50325358, 0x50325303 };

	(void)unused;
	put_tables(file, ids, COUNT(ids));
	return 0;
}

static uint32_t sdma_v1_0(struct file *file, const char *unused)
{
	(void)unused;
	add_image(file, 0x2500);
	put(file, 0x2c);
	put(file, 0);
	put(file, 0x800);
	put(file, 0x80);
	return all_images(file);
}

static uint32_t sdma_v2_0(struct file *file, const char *unused)
{
	(void)unused;
	add_image(file, 0x1400);
	put(file, 0x3c);
	put(file, 0x1400);
	put(file, 0x400);
	put(file, 0x80);
	put(file, add_image(file, 0x1200));
	put(file, 0x1200);
	put(file, 0x400);
	put(file, 0);
	return all_images(file);
}

static uint32_t sdma_v3_0(struct file *file, const char *unused)
{
	(void)unused;
	put(file, 0x3c);
	put(file, add_image(file, 0x2700));
	put(file, 0x2700);
	return all_images(file);
}

static uint32_t gfx_v1_0(struct file *file, const char *unused)
{
	(void)unused;
	add_image(file, 0x3440);
	put(file, 0x32);
	put(file, (add_image(file, 0x480) - HEADER_ROOM) / 4);
	put(file, 0x480 / 4);
	return all_images(file);
}

static uint32_t gfx_v2_0(struct file *file, const char *unused)
{
	(void)unused;
	put(file, 0x1d);
	put_size_and_offset(file, 0x3300);
	put_size_and_offset(file, 0x2000);
	put(file, 0x3000);
	put(file, 0x70000);
	return all_images(file);
}

static uint32_t imu(struct file *file, const char *unused)
{
	(void)unused;
	put(file, 0x1200);
	put(file, add_image(file, 0x1200) - HEADER_ROOM);
	put(file, 0x1400);
	put(file, add_image(file, 0x1400) - HEADER_ROOM);
	return all_images(file);
}

static uint32_t mes(struct file *file, const char *unused)
{
	(void)unused;
	put_zeros(file, 1);
	put_size_and_offset(file, 0x1900);
	put_zeros(file, 1);
	put_size_and_offset(file, 0x2000);
	put(file, 0xf0005000);
	put(file, 0xffffffff);
	put(file, 0xf0100000);
	put(file, 0xffffffff);
	return all_images(file);
}

static uint32_t rlc(struct file *file, const char *unused)
{
	unsigned int minor = file->words[2] >> 16;
	uint32_t size = 0x2200;

	(void)unused;
	add_image(file, size);
	put(file, 1);
	put_zeros(file, 18);
	/* The save and restore lists. Only gfx9 has the first. */
	for (unsigned int list = 0; list < 3; list++) {
		put_zeros(file, 2);
		put_size_and_offset(file, 0x340 * (list + (minor == 1)));
	}
	for (unsigned int ram = 0; minor >= 2 && ram < 2; ram++)
		put_size_and_offset(file, 0x1200 + 0x400 * ram);
	for (unsigned int core = 0; minor == 3 && core < 2; core++) {
		put_zeros(file, 2);
		put_size_and_offset(file, 0xa00 + 0x400 * core);
	}
	return size;
}

static const struct recipe {
	const char *name;
	uint16_t major, minor, ip_major;
	uint32_t (*fill)(struct file *file, const char *parts);
	const char *parts;
} recipes[] = {
	{ "psp_13_0_0_sos", 2, 0, 13, sos, "\2\1\4\3\5\6" },
	{ "smu_13_0_0", 2, 1, 13, smu_v2_1, NULL },
	{ "sdma_6_0_0", 2, 0, 6, sdma_v2_0, NULL },
	{ "gc_11_0_0_pfp", 2, 0, 11, gfx_v2_0, NULL },
	{ "gc_11_0_0_me", 2, 0, 11, gfx_v2_0, NULL },
	{ "gc_11_0_0_mec", 2, 0, 11, gfx_v2_0, NULL },
	{ "gc_11_0_0_mes_2", 1, 0, 11, mes, NULL },
	{ "gc_11_0_0_mes1", 1, 0, 11, mes, NULL },
	{ "gc_11_0_0_imu", 1, 0, 11, imu, NULL },
	{ "gc_11_0_0_rlc", 2, 3, 11, rlc, NULL },
	{ "gc_11_0_0_rlc_1", 2, 3, 11, rlc, NULL },

	{ "psp_14_0_3_sos", 2, 0, 14, sos, "\3\2\1\7\10\11\4\13\5\12\6" },
	{ "smu_14_0_3", 2, 0, 14, smu_v2_0, NULL },
	{ "sdma_7_0_1", 3, 0, 7, sdma_v3_0, NULL },
	{ "gc_12_0_1_pfp", 2, 0, 12, gfx_v2_0, NULL },
	{ "gc_12_0_1_me", 2, 0, 12, gfx_v2_0, NULL },
	{ "gc_12_0_1_mec", 2, 0, 12, gfx_v2_0, NULL },
	{ "gc_12_0_1_uni_mes", 1, 0, 12, mes, NULL },
	{ "gc_12_0_1_imu", 1, 0, 12, imu, NULL },
	{ "gc_12_0_1_rlc", 2, 2, 12, rlc, NULL },

	{ "psp_13_0_6_sos", 2, 1, 13, sos_with_aux, "\2\1\3\7\10\11\12\6" },
	{ "smu_13_0_6", 2, 1, 13, p2s_tables, NULL },
	{ "sdma_4_4_2", 1, 0, 4, sdma_v1_0, NULL },
	{ "gc_9_4_3_mec", 1, 0, 9, gfx_v1_0, NULL },
	{ "gc_9_4_3_rlc", 2, 1, 9, rlc, NULL },

	{ "psp_13_0_12_sos", 2, 0, 13, sos, "\2\1\3\7\10\11\12\6" },
	{ "sdma_4_4_4", 1, 0, 4, sdma_v1_0, NULL },
	{ "gc_9_5_0_mec", 1, 0, 9, gfx_v1_0, NULL },
	{ "gc_9_5_0_rlc", 2, 1, 9, rlc, NULL },
};

static uint32_t crc32(const uint8_t *bytes, size_t size)
{
	uint32_t crc = UINT32_MAX;

	for (size_t bit = 0; bit < 8 * size; bit++)
		crc = crc >> 1 ^ ((crc ^ bytes[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
	return ~crc;
}

static void write_file(const char *dir, const struct recipe *recipe)
{
	static struct file file;
	char path[PATH_MAX];
	FILE *stream;

	memset(&file, 0, sizeof(file));
	file.used = HEADER_ROOM;
	file.fields = COMMON_WORDS;
	file.noise = crc32((const uint8_t *)recipe->name, strlen(recipe->name));
	file.words[2] = recipe->minor << 16 | recipe->major;
	file.words[3] = recipe->ip_major;
	file.words[4] = 0x7f0000;
	file.words[5] = recipe->fill(&file, recipe->parts);
	file.words[6] = HEADER_ROOM;
	file.words[0] = file.used;
	file.words[1] = 4 * file.fields;
	file.words[7] = crc32((uint8_t *)&file.words[COMMON_WORDS], file.used - 4 * COMMON_WORDS);

	snprintf(path, sizeof(path), "%s/amdgpu/%s.bin", dir, recipe->name);
	stream = fopen(path, "we");
	if (!stream || fwrite(file.words, file.used, 1, stream) != 1 || fclose(stream))
		err(1, "cannot write %s", path);
}

int main(int argc, char **argv)
{
	char path[PATH_MAX];

	if (argc != 2)
		errx(2, "give one folder, which exists");
	snprintf(path, sizeof(path), "%s/amdgpu", argv[1]);
	if (mkdir(path, 0777) && errno != EEXIST)
		err(1, "cannot make %s", path);
	for (size_t i = 0; i < COUNT(recipes); i++)
		write_file(argv[1], &recipes[i]);
	return 0;
}
