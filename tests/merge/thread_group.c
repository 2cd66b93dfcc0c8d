#include "support/support.h"

#include "base/task.h"
#include "merge/thread_group.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    pthread_barrier_t barrier;
    const uint64_t *numbers[THREAD_GROUP_MOST];
    const Parcel *parcels[THREAD_GROUP_MOST];
    GroupWork work;
    void *context;
} ThreadHub;

typedef struct {
    ThreadHub *hub;
    Transport transport;
    Task task;
} GroupThread;

static void swap_numbers(void *context, const uint64_t *sent, uint64_t *received) {
    GroupThread *member = context;
    uint32_t self = member->transport.self;
    member->hub->numbers[self] = sent;
    pthread_barrier_wait(&member->hub->barrier);
    for (uint32_t other = 0; other < member->transport.size; other++)
        received[other] = member->hub->numbers[other][self];
    pthread_barrier_wait(&member->hub->barrier);
}

static void swap_bytes(void *context, const Parcel *sent, const Parcel *received) {
    GroupThread *member = context;
    uint32_t self = member->transport.self;
    member->hub->parcels[self] = sent;
    pthread_barrier_wait(&member->hub->barrier);
    for (uint32_t other = 0; other < member->transport.size; other++) {
        Parcel parcel = member->hub->parcels[other][self];
        if (parcel.size != (other == self ? 0 : received[other].size))
            abort();
        if (parcel.size > 0)
            memcpy((void *)received[other].bytes, parcel.bytes, parcel.size);
    }
    pthread_barrier_wait(&member->hub->barrier);
}

static bool run_member(void *context, Error *error) {
    GroupThread *member = context;
    Group group;
    bool ok = group_init(&group, &member->transport, error) &&
              group_agree(&group, member->hub->work(member->hub->context, &group, error), error);
    group_free(&group);
    return ok;
}

bool thread_group_run(uint32_t size, GroupWork work, void *context, Error *error) {
    ThreadHub hub = {.work = work, .context = context};
    GroupThread members[THREAD_GROUP_MOST];
    assert_true(size <= THREAD_GROUP_MOST);
    pthread_barrier_init(&hub.barrier, NULL, size);
    for (uint32_t i = 0; i < size; i++) {
        members[i] = (GroupThread){&hub, {i, size, &members[i], swap_numbers, swap_bytes}};
        assert_ok(task_try_start(&members[i].task, run_member, &members[i], error), *error);
    }
    bool ok = task_wait(&members[0].task, error);
    for (uint32_t i = 1; i < size; i++) {
        Error own;
        assert_int_equal(task_wait(&members[i].task, &own), ok);
        if (!ok)
            assert_string_equal(own.text, error->text);
    }
    pthread_barrier_destroy(&hub.barrier);
    return ok;
}
