/* Lists the sends by destination, each with the region that it was sent from. */
#include "merge/merger.h"
#include "merge/regions.h"
#include "trace/nesting.h"

enum {
    MOST_PARTS = 4 /* each needs a counter for every lane */
};

/* A region that is open. */
typedef struct {
    uint32_t entry; /* a step */
    uint32_t outer; /* the frame around it; of a free frame, the next that is free */
    NameId name;
} Frame;

/* A run of lanes that one worker takes. */
typedef struct {
    uint32_t first, end; /* steps */
    uint32_t *places;    /* by destination: first its number of sends, then where the next goes */
    uint32_t *innermost; /* by thread: a frame */
    uint32_t thread_count;
    Frame *frames; /* in the merger's spare room, where there is one for each step */
    uint32_t frame_count, first_free;
    Send *next_send;
    uint64_t bytes; /* of its sends */
} Part;

typedef struct {
    Merger *merger;
    bool *is_call; /* by name: it is one of MPI's */
    Part parts[MOST_PARTS];
} Listing;

/* Steps are taken a stretch at a time. Returns the end of the one that starts at `at`, or 0. */
static uint32_t begin_stretch(Merger *merger, const Part *part, uint32_t at, uint32_t limit,
                              Error *error) {
    uint32_t done = at - part->first, total = part->end - part->first;
    if (!merger_pass(merger, "Listing sends", done, total, error))
        return 0;
    return at + LESSER(limit - at, MERGER_TICK - done % MERGER_TICK);
}

static void count_stretch(Merger *merger, const Part *part, uint32_t at, uint32_t end,
                          Tally *tallies) {
    const Step *steps = merger->steps;
    for (; at < end; at++) {
        if (steps[at].kind != EVENT_SEND)
            continue;
        Envelope *envelope = merger_envelope(merger, at);
        if (envelope->peer == RANK_NONE) {
            envelope->peer = merger_rank(merger, steps[at].lane);
            tally_add(&tallies[ODD_NO_DESTINATION], at);
        }
        part->places[merger_lane(merger, envelope->peer)]++;
        merger->first_send[steps[at].lane + 1]++;
    }
}

static bool count_sends(void *context, size_t job, size_t worker, Error *error) {
    Listing *listing = context;
    const Part *part = &listing->parts[job];
    for (uint32_t at = part->first, end; at < part->end; at = end) {
        if (!(end = begin_stretch(listing->merger, part, at, part->end, error)))
            return false;
        count_stretch(listing->merger, part, at, end, listing->merger->tallies[worker]);
    }
    return true;
}

static void enter_region(Part *part, uint32_t at, NameId name, uint32_t *innermost) {
    uint32_t frame = part->first_free;
    if (frame == NOWHERE)
        frame = part->frame_count++;
    else
        part->first_free = part->frames[frame].outer;
    part->frames[frame] = (Frame){at, *innermost, name};
    *innermost = frame;
}

/* A leave closes the innermost region of its name. Any inside that one stay open. False if there
 * are any, or if there is no such region. */
static bool leave_region(Part *part, NameId name, uint32_t *innermost) {
    uint32_t *link = innermost;
    for (int depth = 0; *link != NOWHERE && depth <= NESTING_REACH; depth++) {
        uint32_t number = *link;
        Frame *frame = &part->frames[number];
        if (name == NAME_NONE || frame->name == name) {
            *link = frame->outer;
            frame->outer = part->first_free;
            part->first_free = number;
            return depth == 0;
        }
        link = &frame->outer;
    }
    return false;
}

static NameId sending_region(const Listing *listing, const Part *part, uint32_t innermost) {
    if (innermost == NOWHERE)
        return NAME_NONE;
    const Frame *frame = &part->frames[innermost];
    return listing->is_call[frame->name] && frame->outer != NOWHERE
               ? part->frames[frame->outer].name
               : frame->name;
}

static void add_match(Merger *merger, Part *part, uint32_t at, NameId region) {
    Step step = merger->steps[at];
    Envelope envelope = merger->envelopes[step.data];
    Extra extra = merger_extra(merger, &step);
    uint32_t destination = merger_lane(merger, envelope.peer);
    uint32_t number = part->places[destination]++;
    merger_set_link(merger, at, number);
    merger->matches[number] = (Match){.send = at,
                                      .ends = {NOWHERE, NOWHERE},
                                      .source = step.lane,
                                      .destination = destination & 0x1fffff,
                                      .has_id = extra.flags & EVENT_HAS_ID,
                                      .region = region};
    ((Label *)merger->labels.bytes)[number] =
        (Label){step.time, envelope.bytes, extra.id, envelope.tag, envelope.comm};
    *part->next_send++ = (Send){step.time, at, number};
    part->bytes = saturated_sum(part->bytes, envelope.bytes);
}

static void list_step(const Listing *listing, Part *part, uint32_t at, Tally *tallies) {
    Merger *merger = listing->merger;
    const Step *step = &merger->steps[at];
    if (step->kind != EVENT_SEND && step->kind != EVENT_ENTER && step->kind != EVENT_LEAVE)
        return;
    uint32_t thread = step->extra_form == EXTRA_STORED ? merger_extra(merger, step).thread : 0;
    while (part->thread_count <= thread)
        part->innermost[part->thread_count++] = NOWHERE;
    uint32_t *innermost = &part->innermost[thread];
    if (step->kind == EVENT_SEND)
        add_match(merger, part, at, sending_region(listing, part, *innermost));
    else if (step->kind == EVENT_ENTER)
        enter_region(part, at, merger_name(merger, step), innermost);
    else if (!leave_region(part, merger_name(merger, step), innermost))
        tally_add(&tallies[ODD_MISNESTED], at);
}

static bool list_part(void *context, size_t job, size_t worker, Error *error) {
    Listing *listing = context;
    Merger *merger = listing->merger;
    Part part = listing->parts[job];
    part.frames = (Frame *)((Step *)merger->spare.bytes + part.first);
    for (uint32_t at = part.first; at < part.end;) {
        part.thread_count = part.frame_count = 0;
        part.first_free = NOWHERE;
        uint32_t lane = merger->steps[at].lane;
        part.next_send = (Send *)merger->sends.bytes + merger->first_send[lane];
        for (uint32_t end; at < merger->first_step[lane + 1];) {
            if (!(end = begin_stretch(merger, &part, at, merger->first_step[lane + 1], error)))
                return false;
            for (; at < end; at++)
                list_step(listing, &part, at, merger->tallies[worker]);
        }
        for (uint32_t thread = 0; thread < part.thread_count; thread++)
            for (uint32_t open = part.innermost[thread]; open != NOWHERE;
                 open = part.frames[open].outer)
                tally_add(&merger->tallies[worker][ODD_OPEN_REGION], part.frames[open].entry);
    }
    listing->parts[job].bytes = part.bytes;
    return true;
}

static bool *find_calls(const Names *names, Error *error) {
    bool *is_call = memory_new(names_count(names), sizeof *is_call, error);
    for (NameId name = 0; is_call && name < names_count(names); name++)
        is_call[name] = region_is_call(names_text(names, name));
    return is_call;
}

static bool reserve_matches(Listing *listing, size_t part_count, Error *error) {
    Merger *merger = listing->merger;
    for (uint32_t lane = 0; lane < merger->lane_count; lane++) {
        for (Part *part = listing->parts; part < listing->parts + part_count; part++) {
            uint32_t count = part->places[lane];
            part->places[lane] = merger->match_count;
            merger->match_count += count;
        }
        merger->first_match[lane + 1] = merger->match_count;
        merger->first_send[lane + 1] += merger->first_send[lane];
    }
    size_t count = (size_t)merger->match_count + 1;
    bool ok = scratch_prepare(&merger->match_store, count * sizeof(Match), error) &&
              scratch_prepare(&merger->labels, count * sizeof(Label), error) &&
              scratch_prepare(&merger->sends, count * sizeof(Send), error);
    merger->matches = merger->match_store.bytes;
    return ok;
}

bool merger_list_sends(Merger *merger, Error *error) {
    Listing listing = {merger, find_calls(merger->info.names, error)};
    size_t count = LESSER(LESSER(merger->workers, MOST_PARTS), merger->step_count / 65536 + 1);
    merger->first_match = memory_new(merger->lane_count + 1, sizeof(uint32_t), error);
    merger->first_send = memory_new(merger->lane_count + 1, sizeof(uint32_t), error);
    bool ok = listing.is_call && merger->first_match && merger->first_send;
    for (size_t i = 0; i < count && ok; i++) {
        Part *part = &listing.parts[i];
        part->first = i > 0 ? part[-1].end : 0;
        part->end = merger->step_count;
        if (i + 1 < count)
            part->end = merger->first_step[merger->steps[part->end / count * (i + 1)].lane];
        part->places = memory_new(merger->lane_count, sizeof(uint32_t), error);
        part->innermost = memory_new(UINT16_MAX + 1, sizeof(uint32_t), error);
        ok = part->places && part->innermost;
    }
    ok = ok && parallel_run(count, count, count_sends, &listing, error) &&
         reserve_matches(&listing, count, error) &&
         parallel_run(count, count, list_part, &listing, error);
    merger->info.byte_count = 0;
    for (size_t i = 0; i < count; i++) {
        merger->info.byte_count = saturated_sum(merger->info.byte_count, listing.parts[i].bytes);
        free(listing.parts[i].places);
        free(listing.parts[i].innermost);
    }
    free(listing.is_call);
    return ok;
}
