/* Threads of one process copy their parcels directly. Its first thread carries all that cross to
 * other processes, as only that thread may use their transport. */
#include "base/group/threads.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/task.h"

#include <stdlib.h>
#include <string.h>

typedef struct ThreadTeam ThreadTeam;

typedef struct {
    ThreadTeam *team;
    uint32_t number; /* in its process */
    Transport transport;
    Group group;
    Task task;
    Parcel *number_parcels;        /* two by member, for swap_numbers */
    const Parcel *sent, *received; /* during an exchange */
} TeamThread;

struct ThreadTeam {
    Group *processes;
    uint32_t size;
    MemberWork work;
    void *context;
    TeamThread threads[PARALLEL_MOST_WORKERS];

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    uint32_t arrived;
    uint64_t meetings;
    bool broken; /* a thread has left for good, with `cause` */
    Error cause;
};

static void break_team(ThreadTeam *team, const Error *cause) {
    pthread_mutex_lock(&team->lock);
    if (!team->broken)
        team->cause = *cause;
    team->broken = true;
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

/* A barrier. False if the team broke first, and the thread's group is then broken too. */
static bool meet(TeamThread *self) {
    ThreadTeam *team = self->team;
    pthread_mutex_lock(&team->lock);
    uint64_t meeting = team->meetings;
    if (!team->broken && ++team->arrived == team->size) {
        team->arrived = 0;
        team->meetings++;
        pthread_cond_broadcast(&team->changed);
    }
    while (team->meetings == meeting && !team->broken)
        pthread_cond_wait(&team->changed, &team->lock);
    bool met = team->meetings != meeting;
    if (!met) {
        self->group.state = GROUP_BROKEN;
        self->group.error = team->cause;
    }
    pthread_mutex_unlock(&team->lock);
    return met;
}

/* Carries what each process's thread `from` sends to the other processes' threads `to`. */
static void swap_between_processes(const ThreadTeam *team, uint32_t from, uint32_t to) {
    const Group *processes = team->processes;
    Parcel *sent = processes->parcels, *received = sent + processes->size;
    for (size_t other = 0; other < processes->size; other++) {
        sent[other] = team->threads[from].sent[other * team->size + to];
        received[other] = team->threads[to].received[other * team->size + from];
    }
    sent[processes->self] = received[processes->self] = (Parcel){0};
    processes->transport->swap_bytes(processes->transport->context, sent, received);
}

static void swap_bytes(void *context, const Parcel *sent, const Parcel *received) {
    TeamThread *self = context;
    const ThreadTeam *team = self->team;
    self->sent = sent;
    self->received = received;
    if (!meet(self))
        return;
    uint32_t first_member = self->group.self - self->number;
    for (uint32_t other = 0; other < team->size; other++) {
        Parcel parcel = team->threads[other].sent[self->group.self];
        if (other != self->number && parcel.size > 0)
            memcpy((void *)received[first_member + other].bytes, parcel.bytes, parcel.size);
    }
    if (self->number == 0 && team->processes->size > 1)
        for (uint32_t pair = 0; pair < team->size * team->size; pair++)
            swap_between_processes(team, pair / team->size, pair % team->size);
    meet(self);
}

static void swap_numbers(void *context, const uint64_t *sent, uint64_t *received) {
    TeamThread *self = context;
    Parcel *going = self->number_parcels, *coming = going + self->group.size;
    for (uint32_t other = 0; other < self->group.size; other++) {
        going[other] = (Parcel){&sent[other], sizeof *sent};
        coming[other] = (Parcel){&received[other], sizeof *received};
    }
    received[self->group.self] = sent[self->group.self];
    swap_bytes(self, going, coming);
}

static bool run_member(void *context, Error *error) {
    TeamThread *self = context;
    ThreadTeam *team = self->team;
    bool ok = meet(self) && team->work(team->context, &self->group, error);
    ok = group_agree(&self->group, ok, error);
    if (self->group.state == GROUP_BROKEN)
        break_team(team, error);
    return ok;
}

static bool start_thread(ThreadTeam *team, uint32_t number, Error *error) {
    TeamThread *thread = &team->threads[number];
    uint32_t members = team->processes->size * team->size;
    thread->team = team;
    thread->number = number;
    thread->transport = (Transport){team->processes->self * team->size + number, members, thread,
                                    swap_numbers, swap_bytes};
    thread->number_parcels = memory_new(2 * (size_t)members, sizeof(Parcel), error);
    return thread->number_parcels && group_init(&thread->group, &thread->transport, error) &&
           (number == 0 || task_try_start(&thread->task, run_member, thread, error));
}

static bool run_team(ThreadTeam *team, Error *error) {
    Group *processes = team->processes;
    bool started = true;
    for (uint32_t i = 0; started && i < team->size; i++)
        started = start_thread(team, i, error);
    if (!group_agree(processes, started, error)) {
        break_team(team, error);
        return false;
    }
    if (run_member(&team->threads[0], error))
        return true;
    if (processes->size > 1) {
        processes->state = team->threads[0].group.state;
        processes->error = *error;
    }
    return false;
}

bool group_run_threads(Group *processes, uint32_t threads, MemberWork work, void *context,
                       Error *error) {
    if (threads == 1)
        return group_agree(processes, work(context, processes, error), error);
    ThreadTeam *team = memory_new(1, sizeof *team, error);
    if (!team)
        return false;
    team->processes = processes;
    team->size = threads;
    team->work = work;
    team->context = context;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->changed, NULL);
    bool ok = run_team(team, error);
    for (TeamThread *thread = team->threads; thread < team->threads + threads; thread++) {
        task_end(&thread->task);
        group_free(&thread->group);
        free(thread->number_parcels);
    }
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
    free(team);
    return ok;
}
