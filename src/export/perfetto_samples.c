#include "export/perfetto_samples.h"

#include "export/packets.h"

enum { DEFAULTS_SAMPLE = 12, SAMPLE_TIMEBASE = 1, TIMEBASE_NAME = 10 };
enum { SAMPLE_PID = 2, SAMPLE_TID = 3, SAMPLE_STACK = 4, SAMPLE_MODE = 5, SAMPLE_COUNT = 6 };
enum { KERNEL_MODE = 1, USER_MODE = 2 };
enum { FUNCTION_NAMES = 5, FRAMES = 6, STACKS = 7, MAPPING_PATHS = 17, MAPPINGS = 19 };
enum { MAPPING_PATH = 7, FRAME_FUNCTION = 2, FRAME_MAPPING = 3, FRAME_ADDRESS = 4 };
enum { STACK_FRAME = 2 };

/** What has been written so far. */
struct sampler {
	const struct hw_selection *selection;
	hw_buffer *to;
	bool *has_function, *has_module, *has_stack; ///< A stack goes by its innermost node.
};

static void add_mapping(struct sampler *sampler, uint32_t id)
{
	const struct hw_profile_module *module = &sampler->selection->profile->calls.modules.at[id];
	hw_buffer *to = sampler->to;
	const char *path = *module->path ? module->path : module->name;
	hw_packet_intern(to, MAPPING_PATHS, id + 1, path + (*path == '/')); // It gets a slash.
	struct hw_packet packet = hw_packet_open(to, HW_PACKET_INTERNED);
	size_t mapping = hw_proto_open(to, MAPPINGS);
	hw_proto_number(to, HW_INTERNED_ID, id + 1);
	hw_proto_number(to, MAPPING_PATH, id + 1);
	hw_proto_close(to, mapping);
	hw_packet_close(to, packet);
	sampler->has_module[id] = true;
}

/** Perfetto shows no lines, so a function has one frame. */
static void add_frame(struct sampler *sampler, uint32_t function)
{
	uint32_t module = sampler->selection->profile->calls.functions.at[function].module;
	if (!sampler->has_module[module])
		add_mapping(sampler, module);
	hw_buffer *to = sampler->to;
	hw_packet_intern(to, FUNCTION_NAMES, function + 1, sampler->selection->names[function]);
	struct hw_packet packet = hw_packet_open(to, HW_PACKET_INTERNED);
	size_t frame = hw_proto_open(to, FRAMES);
	hw_proto_number(to, HW_INTERNED_ID, function + 1);
	hw_proto_number(to, FRAME_FUNCTION, function + 1);
	hw_proto_number(to, FRAME_MAPPING, module + 1);
	hw_proto_number(to, FRAME_ADDRESS, function); // Keeps those of one name apart.
	hw_proto_close(to, frame);
	hw_packet_close(to, packet);
	sampler->has_function[function] = true;
}

static void add_stack(struct sampler *sampler, uint32_t innermost)
{
	HW_AUTO_FREE hw_ids outwards = {0};
	for (uint32_t node = innermost; node != HW_NONE;
	     node = hw_selection_caller(sampler->selection, node)) {
		uint32_t function = hw_selection_function(sampler->selection, node);
		if (!sampler->has_function[function])
			add_frame(sampler, function);
		hw_vec_push(&outwards, function);
	}
	hw_buffer *to = sampler->to;
	struct hw_packet packet = hw_packet_open(to, HW_PACKET_INTERNED);
	size_t stack = hw_proto_open(to, STACKS);
	hw_proto_number(to, HW_INTERNED_ID, innermost + 1);
	while (outwards.count)
		hw_proto_number(to, STACK_FRAME, outwards.at[--outwards.count] + 1);
	hw_proto_close(to, stack);
	hw_packet_close(to, packet);
	sampler->has_stack[innermost] = true;
}

/** Perfetto makes a counter of the samples' running total, under this name. */
static void name_the_count(hw_buffer *to)
{
	struct hw_packet packet = hw_packet_open(to, HW_PACKET_DEFAULTS);
	size_t sample = hw_proto_open(to, DEFAULTS_SAMPLE);
	size_t timebase = hw_proto_open(to, SAMPLE_TIMEBASE);
	hw_proto_name(to, TIMEBASE_NAME, "samples");
	hw_proto_close(to, timebase);
	hw_proto_close(to, sample);
	hw_packet_close(to, packet);
}

static void list_samples(const struct hw_selection *selection, hw_keyed_ids *ret)
{
	for (uint32_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (slice->is_first && slice->is_sampled && hw_selection_has(selection, slice))
			hw_vec_push(ret, (struct hw_keyed_id){slice->sampled_at, i});
	}
	hw_sort_by_key(ret);
}

void hw_trace_add_samples(struct hw_perfetto_trace *trace)
{
	const struct hw_calls *calls = &trace->profile->calls;
	hw_buffer *to = trace->tracks.to;
	HW_AUTO_FREE bool *has_function = hw_new_array(bool, calls->functions.count);
	HW_AUTO_FREE bool *has_module = hw_new_array(bool, calls->modules.count);
	HW_AUTO_FREE bool *has_stack = hw_new_array(bool, calls->nodes.count);
	struct sampler sampler = {trace->selection, to, has_function, has_module, has_stack};
	name_the_count(to);
	HW_AUTO_FREE hw_keyed_ids by_time = {0};
	list_samples(trace->selection, &by_time);
	for (size_t i = 0; i < by_time.count; i++) {
		const struct hw_slice *slice =
			hw_selection_slice(trace->selection, by_time.at[i].id);
		uint32_t node = hw_selection_node(trace->selection, slice);
		if (!has_stack[node])
			add_stack(&sampler, node);
		hw_track_show(&trace->tracks, trace->thread_tracks[slice->thread]);
		const struct hw_track *thread =
			&trace->tracks.all.at[trace->thread_tracks[slice->thread]];
		bool in_kernel = slice->in_system && slice->state != HW_SPINNING;
		struct hw_packet packet =
			hw_packet_open_at(to, HW_PACKET_SAMPLE, by_time.at[i].key);
		hw_proto_number(to, SAMPLE_PID, trace->tracks.all.at[thread->parent].id);
		hw_proto_number(to, SAMPLE_TID, thread->id);
		hw_proto_number(to, SAMPLE_STACK, node + 1);
		hw_proto_number(to, SAMPLE_MODE, in_kernel ? KERNEL_MODE : USER_MODE);
		hw_proto_number(to, SAMPLE_COUNT, i + 1);
		hw_packet_close(to, packet);
	}
}
