// SPDX-License-Identifier: MIT
/*
 * show CARD FILE [TABLE]: prints a /proc file of a simulated card, with the discovery binary TABLE
 * in place of its own. The FILE "table" is the binary itself.
 */
#include "amd-decoder/bench.h"
#include "amd/ipd.h"

#include <err.h>

static void load_table(struct bench *bench, const char *path)
{
	FILE *file = fopen(path, "rb");

	if (!file || !fread(bench_table(bench), 1, IPD_SPACE, file))
		err(1, "%s", path);
	fclose(file);
}

int main(int argc, char **argv)
{
	static struct bench bench;
	const char *text = "";
	int result;

	if (argc != 3 && argc != 4)
		errx(2, "usage: show CARD FILE [TABLE]");
	bench_open(&bench, argv[1]);
	if (argc == 4)
		load_table(&bench, argv[3]);
	result = host_attach(&bench.host, &rig_amd_decoder);
	if (!strcmp(argv[2], "table"))
		fwrite(bench_table(&bench), 1, rig_le16(bench_table(&bench) + 10), stdout);
	else if (!result)
		result = host_read(&bench.host, argv[2], &text);
	if (result)
		errx(1, "%s: %s", strerror(-result), bench.host.log);
	fputs(text, stdout);
	bench_close(&bench);
	if (bench.rack.complaint[0])
		errx(1, "the simulator complains: %s", bench.rack.complaint);
	return 0;
}
