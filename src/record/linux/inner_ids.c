#include "record/linux/inner_ids.h"

#include "base/clock.h"
#include "record/linux/namespaces.h"
#include "record/linux/proc.h"
#include "wire/linux/timer.h"
#include "wire/sync.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/** A thread that has gone is remembered for one to two of these, while others still name it. */
#define SWEEP_NS (100 * HW_MS)

static bool is_alive(struct hw_outer_ids thread)
{
	return thread.tid &&
	       (syscall(SYS_tgkill, thread.pid, thread.tid, 0) == 0 || errno == EPERM);
}

/** Ids of 0 if it is not known. */
static struct hw_outer_ids find(const struct hw_inner_ids *ids, uint32_t space, uint32_t id)
{
	uint32_t index = hw_map_get(&ids->by_key, hw_pair(space, id));
	return index == HW_NONE ? (struct hw_outer_ids){0} : ids->threads.at[index].outer;
}

static void add(struct hw_inner_ids *ids, struct hw_inner_thread thread)
{
	*hw_map_at(&ids->by_key, thread.key) = (uint32_t)ids->threads.count;
	*hw_map_at(&ids->by_outer_tid, thread.outer.tid) = (uint32_t)ids->threads.count;
	hw_vec_push(&ids->threads, thread);
}

static struct hw_outer_ids remember(struct hw_inner_ids *ids, uint32_t space, uint32_t id,
				    struct hw_outer_ids outer)
{
	add(ids, (struct hw_inner_thread){hw_pair(space, id), outer, false});
	return outer;
}

void hw_inner_ids_begin_round(struct hw_inner_ids *ids, uint64_t now)
{
	ids->listed.count = 0;
	ids->has_listed_all = false;
	if (!ids->threads.count || now < ids->swept_at + SWEEP_NS)
		return;
	ids->swept_at = now;
	HW_AUTO_FREE __typeof__(ids->threads) known = ids->threads;
	ids->threads = (__typeof__(known)){0};
	hw_map_deinit(&ids->by_key);
	hw_map_deinit(&ids->by_outer_tid);
	hw_vec_each(thread, &known)
		if (!thread->was_gone)
			add(ids, (struct hw_inner_thread){thread->key, thread->outer,
							  !is_alive(thread->outer)});
}

/** Keeps what tells of the moments from `time` on. */
static void forget_tenancies(struct hw_inner_ids *ids, uint64_t time)
{
	hw_cleanup(hw_map_deinit) struct hw_map last_before = {0};
	for (uint32_t i = 0; i < ids->tenancies.count; i++)
		if (ids->tenancies.at[i].time < time)
			*hw_map_at(&last_before, ids->tenancies.at[i].cpu) = i;
	size_t kept = 0;
	for (uint32_t i = 0; i < ids->tenancies.count; i++) {
		struct hw_tenancy tenancy = ids->tenancies.at[i];
		if (tenancy.time >= time || hw_map_get(&last_before, tenancy.cpu) == i)
			ids->tenancies.at[kept++] = tenancy;
	}
	ids->tenancies.count = kept;
	ids->tenancies_from = time;
}

void hw_inner_ids_follow(struct hw_inner_ids *ids, const struct hw_batch *batch, uint64_t until)
{
	forget_tenancies(ids, ids->tenancies_until);
	ids->tenancies_until = until;
	hw_vec_each(seen, &batch->seen) {
		struct hw_tenancy tenancy = {seen->time, seen->cpu, {0}};
		if (seen->kind == HW_SAW_SWITCH && seen->switch_kind == HW_SWITCH_IN)
			tenancy.thread = (struct hw_outer_ids){seen->pid, seen->tid};
		else if (seen->kind == HW_SAW_LOSS && !seen->loss.is_of_samples)
			tenancy.time = seen->loss.since;
		else if (seen->kind != HW_SAW_SWITCH && seen->kind != HW_SAW_EXIT)
			continue;
		hw_vec_push(&ids->tenancies, tenancy);
	}
}

static struct hw_outer_ids tenant_of(const struct hw_inner_ids *ids, uint32_t cpu, uint64_t time)
{
	for (size_t i = time >= ids->tenancies_from ? ids->tenancies.count : 0; i-- > 0;)
		if (ids->tenancies.at[i].cpu == cpu && ids->tenancies.at[i].time <= time)
			return ids->tenancies.at[i].thread;
	return (struct hw_outer_ids){0};
}

/** "NSpid:" has its id in each namespace, from ours inwards. */
uint32_t hw_innermost_id(const char *status)
{
	const char *rest = strstr(status, "\nNSpid:");
	uint64_t id = 0, depth = 0;
	for (rest = rest ? rest + strlen("\nNSpid:") : ""; *rest == '\t'; depth++) {
		rest++;
		id = hw_take_number(&rest, 10);
	}
	return depth > 1 ? (uint32_t)id : 0;
}

void hw_inner_ids_meet(struct hw_inner_ids *ids, struct hw_outer_ids thread, const char *status)
{
	uint32_t id = hw_innermost_id(status), space = id ? hw_namespace_of(thread.tid, "pid") : 0;
	if (space && find(ids, space, id).tid != thread.tid)
		remember(ids, space, id, thread);
}

static void look_at(struct hw_inner_ids *ids, struct hw_outer_ids thread)
{
	char status[HW_STATUS_SIZE];
	if (hw_map_get(&ids->by_outer_tid, thread.tid) == HW_NONE &&
	    hw_proc_read(status, sizeof(status), "/proc/%u/task/%u/status", thread.pid, thread.tid))
		hw_inner_ids_meet(ids, thread, status);
}

static void list_threads(struct hw_inner_ids *ids, uint32_t pid)
{
	hw_vec_each(listed, &ids->listed)
		if (*listed == pid)
			return;
	hw_vec_push(&ids->listed, pid);
	HW_AUTO_FREE hw_ids tids = {0};
	hw_proc_list_threads(pid, &tids);
	hw_vec_each(tid, &tids)
		look_at(ids, (struct hw_outer_ids){pid, *tid});
}

/** We are the subreaper, so every process of the program descends from us. */
static void list_processes(struct hw_inner_ids *ids)
{
	if (ids->has_listed_all)
		return;
	ids->has_listed_all = true;
	HW_AUTO_FREE hw_ids family = {0};
	hw_vec_push(&family, (uint32_t)getpid());
	for (size_t i = 0; i < family.count; i++) {
		uint32_t pid = family.at[i];
		look_at(ids, (struct hw_outer_ids){pid, pid});
		HW_AUTO_FREE hw_ids tids = {0};
		hw_proc_list_threads(pid, &tids);
		hw_vec_each(tid, &tids)
			hw_proc_list_children(pid, *tid, &family);
	}
}

/** A namespace's number and its ids are used again, so one that is alive goes before one that was.
 */
static struct hw_outer_ids find_living(struct hw_inner_ids *ids, struct hw_claimant claimant)
{
	if (!is_alive(find(ids, claimant.space, claimant.pid)))
		list_processes(ids);
	struct hw_outer_ids process = find(ids, claimant.space, claimant.pid);
	if (process.tid && !is_alive(find(ids, claimant.space, claimant.tid)))
		list_threads(ids, process.pid);
	struct hw_outer_ids thread = find(ids, claimant.space, claimant.tid);
	return is_alive(thread) ? thread : (struct hw_outer_ids){0};
}

static struct hw_outer_ids make_up(struct hw_inner_ids *ids, uint32_t space, uint32_t id,
				   uint32_t pid)
{
	uint32_t tid = HW_FIRST_MADE_UP_ID + ids->made_up++ % (INT32_MAX - HW_FIRST_MADE_UP_ID);
	return remember(ids, space, id, (struct hw_outer_ids){pid ? pid : tid, tid});
}

static struct hw_outer_ids identify_unseen(struct hw_inner_ids *ids, struct hw_claimant claimant)
{
	struct hw_outer_ids process = find(ids, claimant.space, claimant.pid);
	process = process.tid ? process : make_up(ids, claimant.space, claimant.pid, 0);
	struct hw_outer_ids thread = find(ids, claimant.space, claimant.tid);
	return thread.pid == process.pid ? thread
					 : make_up(ids, claimant.space, claimant.tid, process.pid);
}

struct hw_outer_ids hw_inner_ids_identify(struct hw_inner_ids *ids, struct hw_claimant claimant,
					  uint64_t time)
{
	struct hw_outer_ids found = find_living(ids, claimant);
	if (found.tid)
		return found;
	if (!ids->tenancies_until)
		return identify_unseen(ids, claimant);
	if (time >= ids->tenancies_until)
		return found;
	found = tenant_of(ids, claimant.cpu - 1, time);
	// Records may have been lost, so the tenant must not be known as another thread.
	if (found.tid && hw_map_get(&ids->by_outer_tid, found.tid) == HW_NONE &&
	    (found.tid == found.pid) == (claimant.tid == claimant.pid))
		return remember(ids, claimant.space, claimant.tid, found);
	uint32_t index = hw_map_get(&ids->by_outer_tid, found.tid);
	if (index != HW_NONE && ids->threads.at[index].key == hw_pair(claimant.space, claimant.tid))
		return found;
	found = find(ids, claimant.space, claimant.tid);
	return found.tid ? found : (struct hw_outer_ids){HW_NONE, HW_NONE};
}

static uint32_t outer_id(struct hw_inner_ids *ids, uint32_t space, struct hw_outer_ids sender,
			 uint32_t id)
{
	if (!id || !space)
		return id;
	if (!find(ids, space, id).tid)
		list_threads(ids, sender.pid);
	if (!find(ids, space, id).tid)
		list_processes(ids);
	return find(ids, space, id).tid;
}

static bool counts_an_id(const struct hw_wire_event *event)
{
	const struct hw_wire_sync_head *sync = (const void *)event;
	return event->kind == HW_WIRE_WAIT || event->kind == HW_WIRE_SIGNAL ||
	       (event->kind == HW_WIRE_TRANSFER && event->slot == HW_DID_ACCEPT) ||
	       (event->kind == HW_WIRE_SYNC && event->size >= sizeof(*sync) &&
		sync->action == HW_ON_WAIT);
}

void hw_inner_ids_rewrite(struct hw_inner_ids *ids, uint32_t space, struct hw_outer_ids sender,
			  struct hw_wire_event *event)
{
	if (counts_an_id(event))
		event->count = outer_id(ids, space, sender, event->count);
	struct hw_wire_note *note = (void *)event;
	if ((event->kind != HW_WIRE_BORN && event->kind != HW_WIRE_IMAGE) ||
	    event->size < sizeof(*note) + sizeof(struct hw_wire_birth))
		return;
	struct hw_wire_birth *birth = (void *)note->bytes;
	birth->creator = outer_id(ids, (uint32_t)note->b, sender, birth->creator);
	struct hw_proc_status status; // The first process of a namespace cannot name its parent.
	if (!birth->creator && sender.tid == sender.pid && hw_proc_status(sender.pid, &status))
		birth->creator = status.parent;
}

void hw_inner_ids_deinit(struct hw_inner_ids *ids)
{
	hw_vec_deinit(&ids->threads);
	hw_map_deinit(&ids->by_key);
	hw_map_deinit(&ids->by_outer_tid);
	hw_vec_deinit(&ids->tenancies);
	hw_vec_deinit(&ids->listed);
}
