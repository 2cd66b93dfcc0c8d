/* What the export dialog holds, as text, and the export that it stands for. */
#ifndef SEECUBE_UI_DIALOGS_EXPORT_CHOICES_H
#define SEECUBE_UI_DIALOGS_EXPORT_CHOICES_H

#include "export/export.h"
#include "ui/app.h"

typedef enum { EXPORT_PICTURE, EXPORT_SEQUENCE, EXPORT_FILM, EXPORT_KIND_COUNT } ExportKind;

/* The first three are the PictureFormats. */
enum { EXPORT_MP4 = PICTURE_FORMAT_COUNT, EXPORT_GIF, EXPORT_FORMAT_COUNT };

typedef enum {
    EXPORT_PATH,
    EXPORT_SIZE,
    EXPORT_FROM,
    EXPORT_TO,
    EXPORT_FRAMES,
    EXPORT_LENGTH,
    EXPORT_SPEED,
    EXPORT_TEXT_SIZE,
    EXPORT_WIDTH,
    EXPORT_HEIGHT,
    EXPORT_TITLE,
    EXPORT_NAME,
    EXPORT_VERSUS_NAME,

    /* These are "yes" or "no". */
    EXPORT_NO_HEADER,
    EXPORT_NO_CLOCK,
    EXPORT_LIGHT,
    EXPORT_SELECTION,
    EXPORT_ONLY_CURRENT,
    EXPORT_FIELD_COUNT,
    EXPORT_FIRST_FLAG = EXPORT_NO_HEADER,
} ExportField;

/* The app keeps one from each opening of the dialog to the next. */
typedef struct ExportChoices {
    ExportKind kind;
    int format;
    bool by_length; /* a film's speed follows from its length, and not the other way round */
    EntryText values[EXPORT_FIELD_COUNT];
    EntryText defaults[EXPORT_FIELD_COUNT]; /* what the window gave when the dialog last opened */
    EntryText titles;                       /* of its sides at that time */
} ExportChoices;

extern const char *const export_field_labels[EXPORT_FIELD_COUNT];

/* The app's choices. A field keeps what the user left in it, unless its counterpart in the window
 * has changed since. */
ExportChoices *export_choices_recall(App *app);

/* The first takes the kind and the format from the file's name, if its ending is known. The second
 * changes the name to fit them. */
void export_choices_follow_name(ExportChoices *choices);
void export_choices_rename(ExportChoices *choices);

/* Works out a film's length from its speed, or the reverse. It does nothing while a field is bad.
 */
void export_choices_match_pace(const App *app, ExportChoices *choices);

/* The request points into the plan, which must not move, and into the app's traces. */
typedef struct {
    Settings settings;
    EntryText path;
    ExportRequest request;
} ExportPlan;

/* An error names the field. Free the plan's settings, even after a failure. */
bool export_plan_make(const App *app, const ExportChoices *choices, ExportPlan *plan, Error *error);

/* Puts the choices that have settings keys into the app's settings. */
bool export_choices_store(App *app, const ExportChoices *choices, Error *error);

#endif
