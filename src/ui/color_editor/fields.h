/* What each of the colour editor's controls shows and does. */
#ifndef SEECUBE_UI_COLOR_EDITOR_FIELDS_H
#define SEECUBE_UI_COLOR_EDITOR_FIELDS_H

#include "ui/color_editor/parts.h"

extern const SegmentsKind tab_segments, scope_segments, blend_segments, scale_segments,
    range_segments;
extern const EntryKind stop_entry, low_entry, high_entry, max_ratio_entry, hot_from_entry,
    category_entry, color_entry;
extern const ButtonKind override_button, add_button, remove_button, undo_button, redo_button,
    revert_button, load_button, save_button, close_button;

#endif
