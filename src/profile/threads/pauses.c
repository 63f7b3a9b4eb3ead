#include "profile/threads/pauses.h"

#include "base/sort.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"

/** Whether a thread, or the whole run, is resumed. */
struct gate {
	hw_spans *spans;
	uint64_t since;
	bool is_open;
	uint32_t nesting; ///< Calls that have moved it away from how it started, and not back.
};

static void set_gate(struct gate *gate, bool open, uint64_t time)
{
	if (gate->is_open && !open)
		hw_spans_append(gate->spans, gate->since, time);
	if (!gate->is_open && open)
		gate->since = time;
	gate->is_open = open;
}

static void list_calls(const struct hw_input *input, hw_keyed_ids *ret)
{
	for (uint32_t id = 0; id < input->result->notes.count; id++) {
		const struct hw_note_row *note = &input->result->notes.at[id];
		if ((note->kind == HW_NOTE_PAUSE || note->kind == HW_NOTE_RESUME) &&
		    note->time <= input->elapsed_ns)
			hw_vec_push(ret, (struct hw_keyed_id){note->time, id});
	}
	hw_sort_by_key(ret);
}

static void follow_process_scope(const struct hw_input *input, struct hw_stores stores,
				 struct hw_threads *threads, const hw_keyed_ids *calls,
				 bool starts_open)
{
	struct gate gate = {.spans = &threads->recorded, .is_open = starts_open};
	uint32_t resumer = HW_NONE;
	uint64_t overlaps = 0;
	hw_vec_each(call, calls) {
		const struct hw_note_row *note = &input->result->notes.at[call->id];
		bool resumes = note->kind == HW_NOTE_RESUME;
		overlaps += resumes && resumer != HW_NONE && note->thread != HW_NONE &&
			    note->thread != resumer;
		resumer = resumes ? note->thread : HW_NONE;
		set_gate(&gate, resumes, note->time);
	}
	set_gate(&gate, false, input->elapsed_ns);
	if (overlaps)
		hw_warn(stores.warnings,
			"Resumes overlapped across threads %s time%s, so one thread's pause "
			"cut another's short. Record with --pause-scope thread.",
			hw_grouped(overlaps).text, hw_plural(overlaps));
}

static void follow_thread_scope(const struct hw_input *input, struct hw_stores stores,
				struct hw_threads *threads, const hw_keyed_ids *calls,
				bool starts_open)
{
	size_t count = threads->all.count, born = 0;
	HW_AUTO_FREE struct gate *gates = hw_new_array(struct gate, count);
	bool usual = starts_open; // What the user last chose for all.
	for (size_t i = 0; i <= calls->count; i++) {
		const struct hw_note_row *note =
			i < calls->count ? &input->result->notes.at[calls->at[i].id] : NULL;
		for (; born < count && (!note || threads->all.at[born].begin <= note->time ||
					(note->thread != HW_NONE && born <= note->thread));
		     born++) {
			struct hw_thread *thread = &threads->all.at[born];
			bool open =
				thread->creator == HW_NONE ? usual : gates[thread->creator].is_open;
			thread->active = gates[born].spans =
				hw_arena_alloc(stores.arena, sizeof(hw_spans));
			gates[born].nesting = open != starts_open;
			set_gate(&gates[born], open, thread->begin);
		}
		if (!note)
			break;
		bool resumes = note->kind == HW_NOTE_RESUME;
		for (size_t id = 0; note->thread == HW_NONE && id < born; id++) {
			gates[id].nesting = resumes != starts_open;
			set_gate(&gates[id], resumes, note->time);
		}
		usual = note->thread == HW_NONE ? resumes : usual;
		if (note->thread == HW_NONE)
			continue;
		struct gate *gate = &gates[note->thread];
		gate->nesting += resumes != starts_open ? 1 : gate->nesting ? (uint32_t)-1 : 0;
		set_gate(gate, gate->nesting ? !starts_open : starts_open, note->time);
	}
	for (size_t id = 0; id < count; id++)
		set_gate(&gates[id], false, input->elapsed_ns);
}

static void ignore_threads(const struct hw_input *input, struct hw_stores stores,
			   struct hw_threads *threads, bool *any)
{
	hw_vec_each(note, &input->result->notes) {
		if (note->kind != HW_NOTE_IGNORE_THREAD || note->thread == HW_NONE)
			continue;
		struct hw_thread *thread = &threads->all.at[note->thread];
		if (thread->active == &threads->recorded)
			thread->active = hw_arena_alloc(stores.arena, sizeof(hw_spans));
		thread->active->count = 0;
		*any = true;
	}
}

/** The run is paused while every living thread is. */
static void unite_threads(struct hw_threads *threads)
{
	HW_AUTO_FREE hw_spans by_own_choice = {0};
	HW_AUTO_FREE hw_spans with_the_run = {0};
	hw_vec_each(thread, &threads->all) {
		if (thread->active == &threads->recorded)
			hw_vec_push(&with_the_run, (struct hw_span){thread->begin, thread->end});
		else
			hw_each_overlap(piece, thread->active, thread->begin, thread->end)
				hw_vec_push(&by_own_choice,
					    (struct hw_span){piece.begin, piece.end});
	}
	hw_spans_unite(&with_the_run);
	hw_spans_intersect(&threads->recorded, &with_the_run);
	hw_vec_each(span, &by_own_choice)
		hw_vec_push(&threads->recorded, *span);
	hw_spans_unite(&threads->recorded);
}

void hw_find_pauses(const struct hw_input *input, struct hw_stores stores,
		    struct hw_threads *threads)
{
	const struct hw_result *result = input->result;
	bool starts_open = !hw_result_number(result, HW_FACT_STARTS_PAUSED);
	bool by_thread = hw_result_number(result, HW_FACT_PAUSES_BY_THREAD),
	     threads_differ = by_thread;
	HW_AUTO_FREE hw_keyed_ids calls = {0};
	list_calls(input, &calls);
	hw_vec_each(thread, &threads->all)
		thread->active = &threads->recorded;
	(by_thread ? follow_thread_scope : follow_process_scope)(input, stores, threads, &calls,
								 starts_open);
	ignore_threads(input, stores, threads, &threads_differ);
	if (threads_differ)
		unite_threads(threads);
	threads->paused_ns = input->elapsed_ns;
	hw_vec_each(span, &threads->recorded)
		threads->paused_ns -= span->end - span->begin;

	const struct hw_note_row *first = calls.count ? &result->notes.at[calls.at[0].id] : NULL;
	if (starts_open && first && first->kind == HW_NOTE_RESUME && first->thread != HW_NONE)
		hw_warn(stores.warnings,
			"The program's first resume came while nothing was paused, so all "
			"before it is in the profile too. Record with --start-paused.");
	if (!threads->recorded.count && input->elapsed_ns && threads->all.count)
		hw_warn(stores.warnings,
			"The run was paused throughout, so nothing was recorded. Resume it from "
			"the program, with a --resume-after that it outlasts, or with `hotwait "
			"control resume`.");
}
