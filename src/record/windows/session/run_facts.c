#include "record/windows/session/run_facts.h"

#include "base/text/strings.h"
#include "record/common/options_facts.h"
#include "record/windows/command_line.h"
#include "record/windows/remote.h"
#include "result/masking.h"

/** NAME=VALUE texts, and then NULL. */
static char **own_environment(struct hw_arena *arena)
{
	HW_AUTO_VEC(char *) variables = {0};
	wchar_t *block = GetEnvironmentStringsW();
	for (const wchar_t *wide = block; wide && *wide; wide += wcslen(wide) + 1) {
		HW_AUTO_FREE char *variable = hw_from_wide(wide);
		hw_vec_push(&variables, hw_arena_strdup(arena, variable));
	}
	FreeEnvironmentStringsW(block);
	hw_vec_push(&variables, NULL);
	return hw_arena_copy(arena, variables.at, variables.count * sizeof(char *));
}

/** A process that is allowed all of its group of 64 may be given the other groups' too. */
static uint64_t cpus_of(HANDLE process)
{
	DWORD_PTR allowed = 0, all = 0;
	GetProcessAffinityMask(process, &allowed, &all);
	return allowed == all ? GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)
			      : (uint64_t)__builtin_popcountll(allowed);
}

static void note_machine(struct hw_result *result, HANDLE process)
{
	wchar_t wide[MAX_COMPUTERNAME_LENGTH + 1] = L"";
	GetComputerNameW(wide, &(DWORD){HW_COUNT(wide)});
	HW_AUTO_FREE char *host = hw_from_wide(wide);
	hw_result_set_text(result, HW_FACT_HOST, host);
	hw_result_set_text(result, HW_FACT_SYSTEM, "windows");
	hw_result_set_number(result, HW_FACT_CPUS, cpus_of(process));
}

void hw_note_start(struct hw_recording *recording)
{
	struct hw_result *result = &recording->result;
	const struct hw_record_options *options = recording->options;
	char **environment = own_environment(&recording->arena);
	HW_AUTO_FREE wchar_t *line =
		options->pid ? hw_remote_command_line(recording->launch.process) : NULL;
	hw_note_options(result, options,
			options->pid ? hw_split_command_line(line ? line : L"", &recording->arena)
				     : options->command,
			environment);
	if (!options->keep_arguments)
		hw_find_secret_values(environment, &recording->builder.secrets);
	note_machine(result, recording->launch.process);
	hw_result_set_text(result, HW_FACT_ENGINE, "suspend");
	hw_result_set_number(result, HW_FACT_RATE, options->rate_hz);
	hw_result_set_number(result, HW_FACT_PERIOD, recording->source.period_ns);
	hw_result_set_number(result, HW_FACT_SAMPLES_KERNEL, 1);
	hw_result_set_number(result, HW_FACT_STATES_ESTIMATED, 1);
	hw_result_set_number(result, HW_FACT_CONTROL_KEY, recording->channel.reader.name);
	if (recording->launch.why_no_runtime)
		hw_note_no_runtime(result, recording->launch.why_no_runtime);
}

/** Each name once, and only the first few. The caller frees the list. */
static char *list_names(const hw_texts *names)
{
	enum { MOST_NAMED = 8 };
	hw_cleanup(hw_interner_deinit) struct hw_interner named = {0};
	HW_AUTO_FREE hw_buffer list = {0};
	hw_vec_each(name, names) {
		size_t count = named.items.count;
		if (hw_intern(&named, *name) == count && count < MOST_NAMED)
			hw_buffer_printf(&list, "%s%s", count ? ", " : "", *name);
	}
	if (named.items.count > MOST_NAMED)
		hw_buffer_printf(&list, " and %zu more", named.items.count - MOST_NAMED);
	return hw_strdup(hw_buffer_text(&list));
}

static void warn_of_survivors(struct hw_recording *recording)
{
	HW_AUTO_FREE hw_texts names = {0};
	hw_vec_each(process, &recording->source.roster.processes) {
		HW_AUTO_FREE char *path = hw_remote_program_path((*process)->map.process);
		hw_vec_push(&names,
			    hw_arena_format(&recording->arena, "%s (%u)",
					    path ? hw_base_name(path) : "?", (*process)->map.pid));
	}
	HW_AUTO_FREE char *list = list_names(&names);
	if (*list)
		hw_result_warn(&recording->result,
			       "Still running when the recording ended, and left to run on: %s.",
			       list);
}

static void warn_of_gaps(struct hw_recording *recording)
{
	struct hw_result *result = &recording->result;
	const struct hw_windows_source *source = &recording->source;
	HW_AUTO_FREE char *narrow = list_names(&source->roster.programs_32_bit);
	HW_AUTO_FREE char *bare = list_names(&source->roster.without_runtime);
	if (*narrow)
		hw_result_warn(result,
			       "There is no profile of %s: hotwait profiles only 64-bit programs, "
			       "and not 32-bit ones.",
			       narrow);
	if (*bare && !recording->launch.why_no_runtime)
		hw_result_warn(result,
			       "hotwait's runtime was not loaded in %s, so tasks, pauses, joins "
			       "and who held locks went unseen there.",
			       bare);
	if (source->newcomers.refused.count)
		hw_result_warn(result,
			       "%zu of the program's processes had to be left out, since Windows "
			       "would not let hotwait read them.",
			       source->newcomers.refused.count);
	if (source->lost_guard)
		hw_result_warn(result,
			       HW_GUARD_FILE " was ended. No thread could safely be suspended "
					     "after that, so the rest is [unsampled].");
}

void hw_note_end(struct hw_recording *recording)
{
	struct hw_result *result = &recording->result;
	hw_result_set_number(result, HW_FACT_RECORDED_UNTIL,
			     hw_row_builder_time(&recording->builder, recording->ended_at));
	DWORD status;
	if (recording->command_ended_at && GetExitCodeProcess(recording->launch.process, &status))
		hw_result_set_number(result, HW_FACT_EXIT_STATUS, status);
	if (recording->ended_at == recording->control.stop_at)
		hw_result_set_number(result, HW_FACT_STOPPED, !recording->command_ended_at);
	else
		warn_of_survivors(recording);
	if (recording->control.is_full)
		hw_result_warn(result,
			       "The result reached its limit of size, which ended the recording.");
	unsigned dropped = recording->channel.reader.budget.dropped;
	if (dropped)
		hw_result_set_number(result, HW_FACT_DROPPED, dropped);
	warn_of_gaps(recording);
	hw_result_set_number(result, HW_FACT_LOST_NOTES, recording->channel.reader.channel->lost);
}
