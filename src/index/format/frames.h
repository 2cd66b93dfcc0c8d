/* All stacks of regions that occur form one tree of frames, so that a rank's stack is one number
 * however deep it is. Frame 0 is the empty stack. A stack may have more than one frame. */
#ifndef SEECUBE_INDEX_FORMAT_FRAMES_H
#define SEECUBE_INDEX_FORMAT_FRAMES_H

#include "index/format/storage_writer.h"

typedef struct {
    uint32_t parent; /* always a lower frame */
    NameId name;
} StackFrame;

/* `frames` is an array of them. */
bool frames_append(Scratch *frames, StackFrame frame, Error *error);
bool frames_write(const Scratch *frames, StorageWriter *writer, Error *error);

/* A segment's frame for the region at some depth of a thread's stack. */
typedef struct {
    uint32_t stack, depth, frame;
} FrameLink;

/* Appends a segment's frames to `out`, with two arrays of links: to the regions that earlier
 * segments entered, whose frames are left blank, and to those that are open at its end. */
bool frames_export(const Scratch *frames, const Scratch *carried, const Scratch *open, Scratch *out,
                   Error *error);

/* Joins the frames of consecutive segments. Zeroed, it is empty and ready. */
typedef struct {
    Scratch frames;
    Map open; /* by stack and depth: the frame that the region there had last */
} FrameJoiner;

/* What will be added to the next segment's frames. */
uint32_t frame_joiner_base(const FrameJoiner *self);
bool frame_joiner_add(FrameJoiner *self, Parcel *exported, Error *error);
void frame_joiner_free(FrameJoiner *self);

/* Release `names` with free(). */
typedef struct {
    NameId *names; /* outermost first */
    size_t count, capacity;
} RegionPath;

bool frames_read_path(const Storage *storage, uint32_t frame, RegionPath *path, Error *error);

#endif
