#include "report/run.h"

#include "base/clock.h"
#include "base/os/signals.h"
#include "base/text/strings.h"
#include "profile/model/cores.h"

#include <math.h>

struct hw_phrase hw_start_in_utc(uint64_t started_ns)
{
	struct hw_phrase phrase = {""};
	struct tm parts;
	if (hw_date_in_utc((time_t)(started_ns / HW_SECOND), &parts))
		strftime(phrase.text, sizeof(phrase.text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	return phrase;
}

struct hw_phrase hw_start_in_local_time(uint64_t started_ns)
{
	struct hw_phrase phrase = {""};
	struct tm parts;
	if (hw_date_in_local_time((time_t)(started_ns / HW_SECOND), &parts))
		strftime(phrase.text, sizeof(phrase.text), "%Y-%m-%d %H:%M:%S", &parts);
	return phrase;
}

char *hw_brief_command(const struct hw_profile *profile, const struct hw_terminal *terminal)
{
	enum { LONGEST = 48 };
	HW_AUTO_FREE hw_buffer printable = {0};
	HW_AUTO_FREE hw_buffer brief = {0};
	hw_add_printable(terminal, &printable, hw_profile_fact_text(profile, HW_FACT_COMMAND));
	hw_add_cut_off(&brief, hw_buffer_text(&printable), LONGEST);
	return hw_strdup(hw_buffer_text(&brief));
}

static char *how_it_ended(const struct hw_profile *profile)
{
	const struct hw_fact_row *status = hw_profile_fact(profile, HW_FACT_EXIT_STATUS);
	uint64_t signal = hw_profile_number(profile, HW_FACT_EXIT_SIGNAL);
	if (!status && hw_profile_number(profile, HW_FACT_STOPPED))
		return hw_strdup(" The recording stopped there, and the program ran on.");
	if (signal)
		return hw_format(" Ended by signal %d (%s).", (int)signal,
				 hw_signal_name((int)signal));
	if (status && status->number > UINT16_MAX) // Windows' own codes are known in hex.
		return hw_format(" Exit status 0x%08X.", (unsigned)status->number);
	return status ? hw_format(" Exit status %d.", (int)status->number) : hw_strdup("");
}

char *hw_run_outcome(const struct hw_profile *profile)
{
	HW_AUTO_FREE char *ending = how_it_ended(profile);
	struct hw_span part = hw_profile_span(profile);
	uint64_t recorded_ns = profile->elapsed_ns - profile->paused_ns;
	HW_AUTO_FREE char *paused =
		profile->paused_ns ? hw_format(". It was paused for %s, and outside that",
					       hw_duration_ns((double)profile->paused_ns).text)
				   : hw_strdup(" and");
	if (part.end - part.begin < profile->elapsed_ns) {
		free(paused);
		paused = hw_format(". In the %s that were read, it",
				   hw_duration_ns((double)(part.end - part.begin)).text);
		recorded_ns = 0;
		hw_each_overlap(piece, &profile->recorded, part.begin, part.end)
			recorded_ns += piece.end - piece.begin;
	}
	double cores = hw_usable_cores(profile);
	HW_AUTO_FREE char *ranks =
		profile->rank_count
			? hw_format(" on %s rank%s", hw_grouped(profile->rank_count).text,
				    hw_plural(profile->rank_count))
			: hw_strdup("");
	return hw_format("took %s%s%s used %s of CPU (%.*f of %s%.6g core%s on average).%s",
			 hw_duration_ns((double)profile->elapsed_ns).text, ranks, paused,
			 hw_duration_ns((double)profile->cpu_total_ns).text, cores < 1 ? 2 : 1,
			 (double)profile->cpu_total_ns / (double)HW_MAX(recorded_ns, 1),
			 hw_is_held_by_quota(profile) ? "a quota of " : "",
			 round(cores * 1000) / 1000, cores == 1 ? "" : "s", ending);
}

char *hw_run_sampling(const struct hw_profile *profile)
{
	return hw_format("%s sample%s at %u Hz (%s), %s lost, %g%% of stacks complete.",
			 hw_grouped(profile->sample_count).text, hw_plural(profile->sample_count),
			 (unsigned)hw_profile_number(profile, HW_FACT_RATE),
			 hw_profile_fact_text(profile, HW_FACT_ENGINE),
			 profile->lost ? hw_grouped(profile->lost).text : "none",
			 floor(1000 * profile->complete_stacks) / 10);
}

void hw_gather_warnings(const struct hw_profile *profile, const hw_texts *own, hw_texts *ret)
{
	for (size_t i = 0; own && i < own->count; i++)
		hw_vec_push(ret, own->at[i]);
	hw_vec_each(warning, hw_profile_warnings(profile))
		hw_vec_push(ret, *warning);
}

void hw_print_first_warnings(const hw_texts *warnings, size_t most, const char *lead,
			     const char *how_to_see_all, const struct hw_terminal *terminal)
{
	for (size_t i = 0; i < HW_MIN(warnings->count, most); i++)
		hw_print_wrapped(terminal, HW_YELLOW, lead, "%s", warnings->at[i]);
	if (warnings->count > most)
		hw_print_wrapped(terminal, HW_YELLOW, lead, "%zu more; %s.", warnings->count - most,
				 how_to_see_all);
}

void hw_print_warnings(const struct hw_profile *profile, const hw_texts *own,
		       const struct hw_terminal *terminal)
{
	enum { MOST_SHOWN = 5 };
	HW_AUTO_FREE hw_texts warnings = {0};
	hw_gather_warnings(profile, own, &warnings);
	hw_print_first_warnings(&warnings, MOST_SHOWN, "Warning: ", "--format json lists them all",
				terminal);
}

void hw_print_trust(const struct hw_profile *profile, const hw_texts *own,
		    const struct hw_terminal *terminal)
{
	hw_print_warnings(profile, own, terminal);
	HW_AUTO_FREE char *sampling = hw_run_sampling(profile);
	hw_print_wrapped(terminal, HW_DIM, "", "%s", sampling);
}
