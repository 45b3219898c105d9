# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The tests of `rig trace` and `rig bench`.

RIG=build/asan/rig

# write_small_trace MAJOR: one wave in slot 1 of SIMD 2, from cycle 8 to cycle 20.
write_small_trace() {
	case $1 in
	9) printf '\x20\0\x03\x84\0\x10\x30\0\x06\x84' ;;
	11) printf '\x91\x01\0\0\0\0\0\0\x48\x0c\x22\0\x40\x88\x15\x84\0' ;;
	12) printf '\x11\x02\0\0\0\0\0\0\x48\x0c\x82\0\x40\x88\x15\x84\0' ;;
	esac
}

# holds FILTER: the JSON on stdin makes the jq filter true.
holds() {
	jq -e "$@" >/dev/null
}

decode_prints_waves_as_json_and_as_a_table() {
	local target

	for target in 9:gfx942 11:gfx1100 12:gfx1201; do
		write_small_trace "${target%:*}" | "$RIG" trace decode --target "${target#*:}" --json - |
			holds '.waves == [{number: 0, array: 0, cu: 0, simd: 2, slot: 1, start: 8, end: 20}]'
	done
	expect_match '^ +0 +0 +0 +2 +1 +8 +20 +12$' \
		"$("$RIG" trace decode --target gfx1100 "$SCRATCH/gfx11.sqtt")"
	"$RIG" trace decode --target gfx1100 --json /dev/null | holds '.waves == []'
}

trace_says_what_is_wrong() {
	local trace=$SCRATCH/gfx11.sqtt decode=("$RIG" trace decode --target gfx1100)

	expect_failure 2 'decode or export' "$RIG" trace
	expect_failure 2 '--target is needed' "$RIG" trace decode "$trace"
	expect_failure 2 "no AMD processor is named 'sm_80'" "$RIG" trace decode --target sm_80 "$trace"
	expect_failure 2 'give one file' "${decode[@]}" "$trace" "$trace"
	expect_failure 2 'need --code' "${decode[@]}" --kernel k "$trace"
	expect_failure 2 'unknown option --output' "${decode[@]}" --output x "$trace"
	expect_failure 2 'frequency' "$RIG" trace export --target gfx1100 --clock-hz 0 "$trace"
	expect_failure 1 'cannot open' "${decode[@]}" "$SCRATCH/absent"
	expect_failure 1 'cannot read' "${decode[@]}" "$SCRATCH"
	expect_failure 1 'not a GFX11 thread trace' "${decode[@]}" "$SCRATCH/gfx9.sqtt"
	expect_failure 1 'has layout 3' "$RIG" trace decode --target gfx1201 "$trace"
	expect_failure 1 'cannot decode traces of gfx1030' "$RIG" trace decode --target gfx1030 "$trace"
	expect_failure 1 'compiled for gfx90a; this GPU is gfx1100' \
		"${decode[@]}" --code "$OBJECTS/gfx90a-v5.so" "$trace"
	expect_failure 1 'has 6 kernels' "${decode[@]}" --code "$OBJECTS/gfx1100-v5.so" "$trace"
	expect_failure 1 "no kernel is named 'k'" \
		"${decode[@]}" --code "$BUNDLES/v3.bundle" --kernel k "$trace"
	expect_failure 1 'cannot write' "$RIG" trace export --target gfx1100 --output /dev/full "$trace"
}

a_foreign_file_gives_no_gfx9_waves() {
	local decode=("$RIG" trace decode --target gfx950)

	expect_failure 1 'it is an ELF file' "${decode[@]}" "$OBJECTS/gfx942-v5.so"
	expect_failure 1 'it is an offload bundle' "${decode[@]}" "$BUNDLES/v3.bundle"
	expect_failure 1 'it is text' "${decode[@]}" selftests/amd_abi/samples/varied.cl
	expect_failure 1 'it is an ELF file' \
		"$RIG" trace export --target gfx950 "$SCRATCH/gfx9.sqtt" "$OBJECTS/gfx942-v5.so"
}

export_without_markers_draws_cycles() {
	"$RIG" trace export --target gfx942 "$SCRATCH/gfx9.sqtt" | holds '
		.otherData.time == "cycles" and
		[.traceEvents[] | .args.name // [.ts, .dur]] ==
			["file 0 array 0 CU 0 SIMD 2", "slot 1", [0, 0.012]]'
}

# write_folder FOLDER [FILTER]: a folder of version 1, as the jq filter changes it.
write_folder() {
	mkdir -p "$1"
	cp "$SCRATCH/gfx11.sqtt" "$1/se03.sqtt"
	jq "${2:-.}" >"$1/rig-trace.json" <<<'{"format": "rig trace folder", "version": 1,
		"target": "gfx1100", "clock_hz": 100000000, "kernel": "k", "later_field": 1, "engines": [
		{"engine": 2, "file": null, "full": false}, {"engine": 3, "file": "se03.sqtt", "full": true}]}'
}

a_manifest_gives_the_target_engine_and_fullness() {
	local folder=$SCRATCH/folder

	write_folder "$folder"
	"$RIG" trace decode --json "$folder/se03.sqtt" 2>"$SCRATCH/errors" | holds '.full and .waves[0].end == 20'
	expect_match 'se03.sqtt: it filled up' "$(<"$SCRATCH/errors")"
	"$RIG" trace export "$folder/se03.sqtt" | holds '.otherData.target == "gfx1100" and
		.traceEvents[0].args.name == "engine 3 array 0 WGP 0 SIMD 2"'
	"$RIG" trace export --target gfx1101 "$folder/se03.sqtt" | holds '.otherData.target == "gfx1101"'

	cp "$folder/se03.sqtt" "$folder/se07.sqtt"
	expect_failure 2 'no manifest lists .*se07' "$RIG" trace export "$folder"/*.sqtt
	expect_failure 1 'cannot open .*se08' "$RIG" trace decode "$folder/se08.sqtt"
	"$RIG" trace decode --target gfx1100 --json "$folder/se07.sqtt" | holds '.full == null'
	"$RIG" trace export --target gfx1100 "$folder/se07.sqtt" |
		holds '.traceEvents[0].args.name | startswith("engine 7 ")'
	write_folder "$folder-2" '.target = "gfx1101"'
	expect_failure 1 'different targets' "$RIG" trace export "$folder"{,-2}/se03.sqtt
}

a_bad_manifest_is_refused() {
	local folder=$SCRATCH/bad change
	local decode=("$RIG" trace decode "$folder/se03.sqtt")

	for change in '[]' 'del(.version)' '.version = 0' '.format = "other"' '.target = "sm_80"' \
		'.clock_hz = 0' '.clock_hz = "fast"' '.engines = 1' '.engines[0] = 1' '.engines[1].engine = -1'; do
		write_folder "$folder" "$change"
		expect_failure 1 'rig-trace.json is corrupt: .*give --target' "${decode[@]}"
	done
	write_folder "$folder" '{format, version: 2}'
	expect_failure 1 'is of version 2; .* upgrade' "${decode[@]}"
	truncate -s 20 "$folder/rig-trace.json"
	expect_failure 1 'is corrupt' "${decode[@]}"
	rm "$folder/rig-trace.json" && mkfifo "$folder/rig-trace.json"
	expect_failure 1 'not a regular file' "${decode[@]}"
}

export_takes_the_clock_from_the_manifest_unless_given() {
	local folder=$SCRATCH/slow bare=$CAPTURES/gfx1100/gemm/se01.sqtt

	write_folder "$folder" '.clock_hz = 25000000 | .engines[1].engine = 1'
	cp "$bare" "$folder/se03.sqtt"
	"$RIG" trace export --target gfx1100 --clock-hz 25000000 "$bare" >"$SCRATCH/slow.json"
	"$RIG" trace export --target gfx1100 "$bare" >"$SCRATCH/usual.json"
	cmp -s "$SCRATCH"/{slow,usual}.json && return 1
	"$RIG" trace export "$folder/se03.sqtt" | cmp - "$SCRATCH/slow.json"
	"$RIG" trace export --clock-hz 100000000 "$folder/se03.sqtt" | cmp - "$SCRATCH/usual.json"
}

bench_gives_each_figure_a_spread_and_a_baseline() {
	"$RIG" bench --json trace_decode | holds '.results | length == 9 and all(
		.path == "host" and .simulated == false and (.name, .unit, .baseline | length > 0) and
		.low <= .value and .value <= .high and (.unit == "KiB" or .low > 0 and .baseline_value > 0))'
}

bench_says_what_is_wrong() {
	expect_failure 2 "no benchmark is named 'nothing'" "$RIG" bench nothing
	expect_failure 2 'takes GFX:FILES' "$RIG" bench --trace-input gfx1100
	expect_failure 1 'no file matches' "$RIG" bench --trace-input "gfx1100:$SCRATCH/absent*"
	expect_failure 1 'empty' "$RIG" bench --trace-input gfx1100:/dev/null
	expect_failure 1 'has layout 3' "$RIG" bench --trace-input "gfx1201:$SCRATCH/gfx11.sqtt"
	expect_failure 1 'nothing' "$RIG" bench --device nothing
}

# The sanitizer has a heap of its own, so this takes the plain build.
ten_times_the_trace_takes_the_same_memory() {
	build build/rig
	build/rig bench --json trace_decode | holds '[.results[] | select(.unit == "KiB")] |
		length == 3 and all(.value > 0 and .value < 256 and .value == .baseline_value)'
}

decode_gives_a_captures_waves_and_addresses() {
	local folder=$CAPTURES/gfx1200/gemm place

	for place in --kernel=r_32_32_16_2 "--load-address=$(jq -r .load_address "$folder/expected.json")"; do
		# shellcheck disable=SC2016
		"$RIG" trace decode --target gfx1201 --json --code "$folder/code.hsaco" "$place" \
			"$folder/se01.sqtt" | holds --slurpfile expected "$folder/expected.json" '
			(.waves | sort_by(.number) | map([.array, .cu, .simd, .slot, .start, .end,
				(.instructions // [] | map(.address))])) ==
			($expected[0].engines[1].waves | map([.sa, .cu, .simd, .slot, .start, .end, .pcs // []]))'
	done
}

export_has_a_track_for_each_simd_whose_waves_do_not_overlap() {
	local folder=$CAPTURES/gfx1100/gemm simds

	simds=$(jq '[.engines[] | .se as $se | .waves[] | [$se, .sa, .cu, .simd]] | unique | length' \
		"$folder/expected.json")
	"$RIG" trace export --target gfx1100 --code "$folder/code.hsaco" --output "$SCRATCH/out.json" \
		"$folder"/*.sqtt
	expect_equal "clock $simds 1024 590" "$(jq -r '[.otherData.time,
		(.traceEvents | map(select(.name == "process_name")), map(select(.args.cycles)),
			map(select(.ph == "X" and .args == null)) | length)] | join(" ")' "$SCRATCH/out.json")"
	holds '[.traceEvents[] | select(.args.cycles)] | all(.ts < 100 and .dur > 0.5) and
		(group_by(.tid) | all(sort_by(.ts) | [.[:-1], .[1:]] | transpose |
			all(.[0].ts + .[0].dur <= .[1].ts + 0.0005)))' "$SCRATCH/out.json"
}

bench_reads_captures() {
	expect_match 'trace_decode_gfx950 +files +[0-9.]+ MB/s' \
		"$("$RIG" bench --trace-input "gfx950:$CAPTURES/gfx950/plus/*.sqtt" trace_decode)"
}

# shellcheck disable=SC2034
COMMAND_TESTS=(decode_prints_waves_as_json_and_as_a_table trace_says_what_is_wrong
	a_foreign_file_gives_no_gfx9_waves a_manifest_gives_the_target_engine_and_fullness
	a_bad_manifest_is_refused
	export_without_markers_draws_cycles bench_gives_each_figure_a_spread_and_a_baseline
	bench_says_what_is_wrong ten_times_the_trace_takes_the_same_memory)
# shellcheck disable=SC2034
CAPTURE_COMMAND_TESTS=(decode_gives_a_captures_waves_and_addresses
	export_has_a_track_for_each_simd_whose_waves_do_not_overlap
	export_takes_the_clock_from_the_manifest_unless_given bench_reads_captures)
