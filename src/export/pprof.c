#include "export/pprof.h"

#include "analysis/views/waits.h"
#include "base/text/strings.h"
#include "export/protobuf.h"

#include <assert.h>
#include <limits.h>
#include <zlib.h>

enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME = 9,
	PROFILE_DURATION = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE = 14,
};
enum { ID = 1 }; ///< Of a mapping, a location or a function. It counts from 1.
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum {
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID = 6,
	MAPPING_HAS_FUNCTIONS = 7, ///< Then file names and line numbers.
	MAPPING_HAS_INLINE_FRAMES = 10,
};
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_LINE = 5 };

struct writer {
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	hw_buffer message;
	struct hw_interner strings;
	/** Messages without their ids, so that equal ones are one. */
	struct hw_interner locations, functions;
	struct place {
		uint32_t location; ///< Its id, or 0 until it is needed.
		uint32_t caller;   ///< The node that the next location begins at.
	} * places;		   ///< By node.
	uint64_t *module_ends;	   ///< Past the highest address seen; 0 for a module never seen.
	uint32_t *task_paths;	   ///< By task node: a string, or 0 until it is needed.
	struct hw_rounder rounders[HW_WEIGHT_COUNT];
};

static void add_string(struct writer *writer, hw_buffer *to, unsigned field, const char *text)
{
	hw_proto_number(to, field, hw_intern(&writer->strings, text));
}

static void add_value_type(struct writer *writer, unsigned field, enum hw_weight weight)
{
	hw_buffer *to = &writer->message;
	size_t type = hw_proto_open(to, field);
	add_string(writer, to, TYPE_NAME, hw_weight_name(weight));
	add_string(writer, to, TYPE_UNIT, weight == HW_WEIGHT_SAMPLES ? "count" : "nanoseconds");
	hw_proto_close(to, type);
}

/** It has no system name, since pprof would then cut the name down by its own rules. */
static uint32_t function_of(struct writer *writer, uint32_t node)
{
	const struct hw_profile *profile = writer->profile;
	uint32_t id = hw_selection_function(writer->selection, node);
	const struct hw_function *function = &profile->calls.functions.at[id];
	const char *file = hw_profile_text(profile, profile->calls.nodes.at[node].file);
	HW_AUTO_FREE hw_buffer fields = {0};
	add_string(writer, &fields, FUNCTION_NAME, writer->selection->names[id]);
	add_string(writer, &fields, FUNCTION_FILE, *file ? file : function->file);
	if (!*file || hw_equal(file, function->file))
		hw_proto_number(&fields, FUNCTION_LINE, function->line);
	return hw_intern_bytes(&writer->functions, fields.at, fields.count) + 1;
}

/** One real frame: the node, and those that it is inlined into. */
static struct place place_of(struct writer *writer, uint32_t node)
{
	struct place *place = &writer->places[node];
	if (place->location)
		return *place;
	const struct hw_node *nodes = writer->profile->calls.nodes.at;
	HW_AUTO_FREE hw_buffer fields = {0};
	if (nodes[node].location != HW_NONE) {
		const struct hw_location_row *row =
			&hw_stored_locations(writer->profile)->at[nodes[node].location];
		writer->module_ends[row->module] =
			HW_MAX(writer->module_ends[row->module], HW_MAX(row->elf_addr + 1, 1));
		hw_proto_number(&fields, LOCATION_MAPPING, row->module + 1);
		hw_proto_number(&fields, LOCATION_ADDRESS, row->elf_addr);
	}
	for (bool inlined = true; inlined && node != HW_NONE;
	     node = hw_selection_caller(writer->selection, node)) {
		size_t line = hw_proto_open(&fields, LOCATION_LINE);
		hw_proto_number(&fields, LINE_FUNCTION, function_of(writer, node));
		hw_proto_number(&fields, LINE_NUMBER, nodes[node].line);
		hw_proto_close(&fields, line);
		inlined = nodes[node].inlined;
	}
	*place = (struct place){hw_intern_bytes(&writer->locations, fields.at, fields.count) + 1,
				node};
	return *place;
}

static void add_label(struct writer *writer, const char *key, const char *text)
{
	if (!text || !*text)
		return;
	size_t label = hw_proto_open(&writer->message, SAMPLE_LABEL);
	add_string(writer, &writer->message, LABEL_KEY, key);
	add_string(writer, &writer->message, LABEL_TEXT, text);
	hw_proto_close(&writer->message, label);
}

/** As text, since pprof scales and bins a numeric label. */
static void add_id_label(struct writer *writer, const char *key, uint32_t id)
{
	HW_AUTO_FREE char *text = hw_format("%u", id);
	add_label(writer, key, text);
}

static const char *task_path(struct writer *writer, uint32_t task)
{
	const struct hw_annotations *all = &writer->profile->annotations;
	uint32_t node = all->tasks.at[task].node;
	if (!writer->task_paths[node]) {
		HW_AUTO_FREE char *path = hw_task_path(all, node);
		writer->task_paths[node] = hw_intern(&writer->strings, path);
	}
	return hw_interned(&writer->strings, writer->task_paths[node]);
}

static void add_labels(struct writer *writer, const struct hw_bucket *bucket)
{
	const struct hw_profile *profile = writer->profile;
	const struct hw_thread *thread = &profile->threads.at[bucket->thread];
	add_label(writer, "thread", thread->name);
	add_id_label(writer, "tid", thread->tid);
	add_label(writer, "pool", profile->pools.at[thread->pool]);
	add_label(writer, "process", profile->processes.at[thread->process].name);
	add_id_label(writer, "pid", profile->processes.at[thread->process].pid);
	if (bucket->task != HW_NONE)
		add_label(writer, "task", task_path(writer, bucket->task));
	add_label(writer, "via", hw_bucket_via(writer->selection, bucket));
	add_label(writer, "kind", hw_wait_kind_name(profile, bucket));
	add_label(writer, "object", hw_bucket_object(writer->selection, bucket));
}

static void add_sample(struct writer *writer, const struct hw_bucket *bucket)
{
	hw_buffer *to = &writer->message;
	size_t sample = hw_proto_open(to, PROFILE_SAMPLE);
	for (uint32_t node = bucket->node; node != HW_NONE;) {
		struct place place = place_of(writer, node);
		hw_proto_number(to, SAMPLE_LOCATION, place.location);
		node = place.caller;
	}
	for (enum hw_weight weight = 0; weight < HW_WEIGHT_COUNT; weight++)
		hw_proto_number(
			to, SAMPLE_VALUE,
			hw_round(&writer->rounders[weight], hw_weight_of(&bucket->times, weight)));
	add_labels(writer, bucket);
	hw_proto_close(to, sample);
}

/** Addresses are those of the file. The flags keep pprof from looking for it. */
static void add_mapping(struct writer *writer, uint32_t module)
{
	const struct hw_profile *profile = writer->profile;
	const struct hw_module_row *row = &hw_stored_modules(profile)->at[module];
	hw_buffer *to = &writer->message;
	size_t mapping = hw_proto_open(to, PROFILE_MAPPING);
	hw_proto_number(to, ID, module + 1);
	hw_proto_number(to, MAPPING_LIMIT, writer->module_ends[module]);
	add_string(writer, to, MAPPING_FILE, hw_profile_text(profile, row->path));
	add_string(writer, to, MAPPING_BUILD_ID, hw_profile_text(profile, row->build_id));
	for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
		hw_proto_number(to, flag, true);
	hw_proto_close(to, mapping);
}

/** pprof takes the first for the program. A process's name may be its program's cut short. */
static void add_mappings(struct writer *writer)
{
	const struct hw_profile *profile = writer->profile;
	const char *program = profile->processes.count ? profile->processes.at->name : "";
	for (int is_program = 1; is_program >= 0; is_program--)
		for (uint32_t id = 0; id < hw_stored_modules(profile)->count; id++)
			if (writer->module_ends[id] &&
			    hw_starts_with(profile->calls.modules.at[HW_PSEUDO_COUNT + id].name,
					   program) == is_program)
				add_mapping(writer, id);
}

static void add_numbered(hw_buffer *to, unsigned field, const struct hw_interner *messages)
{
	for (size_t i = 0; i < messages->items.count; i++) {
		size_t message = hw_proto_open(to, field);
		hw_proto_number(to, ID, i + 1);
		hw_buffer_add(to, messages->items.at[i].at, messages->items.at[i].size);
		hw_proto_close(to, message);
	}
}

static void add_comment(struct writer *writer, const char *lead, const char *text)
{
	HW_AUTO_FREE char *comment = hw_format("%s: %s", lead, text);
	if (*text)
		add_string(writer, &writer->message, PROFILE_COMMENT, comment);
}

static void describe_run(struct writer *writer, const struct hw_export *export)
{
	const struct hw_profile *profile = writer->profile;
	hw_buffer *to = &writer->message;
	for (enum hw_weight weight = 0; weight < HW_WEIGHT_COUNT; weight++)
		add_value_type(writer, PROFILE_SAMPLE_TYPE, weight);
	add_string(writer, to, PROFILE_DEFAULT_TYPE, hw_weight_name(export->weight));
	add_value_type(writer, PROFILE_PERIOD_TYPE, HW_WEIGHT_CPU);
	hw_proto_number(to, PROFILE_PERIOD, profile->period_ns);
	hw_proto_number(to, PROFILE_TIME, hw_profile_number(profile, HW_FACT_STARTED));
	hw_proto_number(to, PROFILE_DURATION, profile->elapsed_ns - profile->paused_ns);
	add_comment(writer, "Command", hw_profile_fact_text(profile, HW_FACT_COMMAND));
	add_comment(writer, "Label", hw_profile_fact_text(profile, HW_FACT_LABEL));
	add_comment(writer, "Options", hw_export_options(export));
	hw_vec_each(warning, hw_profile_warnings(profile))
		add_comment(writer, "Warning", *warning);
}

static void *allocate(void *context, unsigned count, unsigned size)
{
	return hw_calloc(count, size);
}

static void add_gzipped(hw_buffer *to, const hw_buffer *plain)
{
	enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8, STEP = 1 << 20 };
	z_stream stream = {.next_in = (Bytef *)plain->at, .zalloc = allocate};
	int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
				  MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
	while (status == Z_OK) {
		size_t left = plain->count - stream.total_in;
		hw_vec_reserve(to, to->count + STEP);
		stream.avail_in = (uInt)HW_MIN(left, UINT_MAX);
		stream.next_out = (Bytef *)to->at + to->count;
		stream.avail_out = STEP;
		status = deflate(&stream, left == stream.avail_in ? Z_FINISH : Z_NO_FLUSH);
		to->count += STEP - stream.avail_out;
	}
	assert(status == Z_STREAM_END);
	deflateEnd(&stream);
}

static void release(struct writer *writer)
{
	hw_vec_deinit(&writer->message);
	hw_interner_deinit(&writer->strings);
	hw_interner_deinit(&writer->locations);
	hw_interner_deinit(&writer->functions);
	free(writer->places);
	free(writer->module_ends);
	free(writer->task_paths);
}

void hw_write_pprof(const struct hw_export *export, hw_buffer *to)
{
	const struct hw_profile *profile = export->query->selection->profile;
	hw_cleanup(release) struct writer writer = {
		.selection = export->query->selection,
		.profile = profile,
		.places = hw_new_array(struct place, profile->calls.nodes.count),
		.module_ends = hw_new_array(uint64_t, hw_stored_modules(profile)->count),
		.task_paths = hw_new_array(uint32_t, profile->annotations.nodes.count)};
	hw_intern(&writer.strings, ""); // It must be the first.
	describe_run(&writer, export);
	HW_AUTO_FREE hw_buckets buckets = {0};
	hw_fill_buckets(export->query, NULL, &buckets);
	hw_vec_each(bucket, &buckets)
		add_sample(&writer, bucket);
	add_mappings(&writer);
	add_numbered(&writer.message, PROFILE_LOCATION, &writer.locations);
	add_numbered(&writer.message, PROFILE_FUNCTION, &writer.functions);
	hw_vec_each(string, &writer.strings.items)
		hw_proto_name(&writer.message, PROFILE_STRING, string->at);
	add_gzipped(to, &writer.message);
}
