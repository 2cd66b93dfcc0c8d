#include "ui/widgets/file_chooser.h"

#include "base/memory.h"
#include "ui/examples.h"

#include <Xm/List.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH = 560, VISIBLE_ROWS = 13 };

typedef struct {
    char *path;
    const char *name; /* in `path` */
    bool folder;
} FolderEntry;

typedef struct {
    FileRequest request;
    Dialog *dialog;
    Widget place, list, entry;
    char *folder;
    FolderEntry *items; /* in the list's order */
    size_t count, capacity;
    EntryText name; /* the one suggested */
    char *replaced; /* the file that the user is being asked about */
} FileChooser;

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* Resolves `name` against `folder`, and expands a leading ~. The caller frees the result. */
static char *path_in(const char *folder, const char *name, Error *error) {
    const char *home = getenv("HOME");
    if (home && name[0] == '~' && (name[1] == '/' || name[1] == '\0')) {
        folder = home;
        name += name[1] ? 2 : 1;
    }
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = memory_new(size, 1, error);
    if (path)
        snprintf(path, size, "%s%s%s", name[0] == '/' ? "" : folder,
                 name[0] == '/' || strcmp(folder, "/") == 0 ? "" : "/", name);
    return path;
}

static void clear_items(FileChooser *chooser) {
    for (size_t i = 0; i < chooser->count; i++)
        free(chooser->items[i].path);
    chooser->count = 0;
}

static int compare_items(const void *first, const void *second) {
    const FolderEntry *a = first, *b = second;
    return a->folder != b->folder ? b->folder - a->folder : strcmp(a->name, b->name);
}

static bool read_items(FileChooser *chooser, DIR *stream, Error *error) {
    clear_items(chooser);
    for (const struct dirent *found; (found = readdir(stream));) {
        if (found->d_name[0] == '.')
            continue;
        if (!ARRAY_RESERVE(chooser->items, chooser->capacity, chooser->count + 1, error))
            return false;
        char *path = path_in(chooser->folder, found->d_name, error);
        if (!path)
            return false;
        chooser->items[chooser->count++] =
            (FolderEntry){path, strrchr(path, '/') + 1, is_folder(path)};
    }
    if (chooser->count > 0)
        qsort(chooser->items, chooser->count, sizeof(FolderEntry), compare_items);
    return true;
}

static void show_items(FileChooser *chooser) {
    XmString *labels = (XmString *)(void *)XtCalloc((Cardinal)chooser->count + 1, sizeof(XmString));
    for (size_t i = 0; i < chooser->count; i++) {
        char label[256];
        utf8_clean(span_of(chooser->items[i].name), label, sizeof label - 1);
        text_append(label, sizeof label, "%s", chooser->items[i].folder ? "/" : "");
        labels[i] = XmStringCreateLocalized(label);
    }
    XmListDeleteAllItems(chooser->list);
    XmListAddItemsUnselected(chooser->list, labels, (int)chooser->count, 0);
    for (size_t i = 0; i < chooser->count; i++)
        XmStringFree(labels[i]);
    XtFree((char *)labels);
    entry_set(chooser->place, chooser->folder);
}

/* Shows a folder. It always returns false, so that as a button's action it keeps the dialog open.
 */
static bool enter(FileChooser *chooser, const char *path, Error *error) {
    char *folder = realpath(path, NULL);
    DIR *stream = folder ? opendir(folder) : NULL;
    if (!stream) {
        error_set_system(error, path, "read the folder");
        free(folder);
        return false;
    }
    free(chooser->folder);
    chooser->folder = folder;
    read_items(chooser, stream, error);
    closedir(stream);
    show_items(chooser);
    if (chooser->request.mode != CHOOSE_NEW_FILE)
        entry_set(chooser->entry, "");
    return false;
}

static bool enter_named(FileChooser *chooser, const char *name, Error *error) {
    char *path = path_in(chooser->folder ? chooser->folder : ".", name, error);
    if (path)
        enter(chooser, path, error);
    free(path);
    return false;
}

static bool submit(FileChooser *chooser, const char *const *paths, size_t count, Error *error) {
    const FileRequest *request = &chooser->request;
    return memory_replace_text(request->folder, chooser->folder, error) &&
           request->chosen(request->context, (InputPaths){paths, count}, error);
}

static bool submit_replaced(void *context, Error *error) {
    FileChooser *chooser = context;
    return submit(chooser, &(const char *){chooser->replaced}, 1, error);
}

static bool replace(void *context, Error *error) {
    (void)error;
    dialog_run(((FileChooser *)context)->dialog, submit_replaced, context);
    return true;
}

static bool accept_path(FileChooser *chooser, const char *path, Error *error) {
    ChooserMode mode = chooser->request.mode;
    if (is_folder(path) && (mode != CHOOSE_INPUTS || path[strlen(path) - 1] == '/')) {
        entry_set(chooser->entry, chooser->name.text);
        return enter(chooser, path, error);
    }
    if (mode != CHOOSE_NEW_FILE || access(path, F_OK) != 0)
        return submit(chooser, &path, 1, error);
    if (memory_replace_text(&chooser->replaced, path, error))
        dialog_confirm(chooser->list, "Replace this file?", path, "Replace", replace, chooser);
    return false;
}

static bool accept_selection(FileChooser *chooser, const int *positions, size_t count,
                             Error *error) {
    const FolderEntry *first = &chooser->items[positions[0] - 1];
    if (count == 1)
        return accept_path(chooser, first->path, error);
    const char **paths = memory_new(count, sizeof *paths, error);
    for (size_t i = 0; paths && i < count; i++)
        paths[i] = chooser->items[positions[i] - 1].path;
    bool ok = paths && submit(chooser, paths, count, error);
    free((void *)paths);
    return ok;
}

static bool accept(void *context, Error *error) {
    FileChooser *chooser = context;
    Widget focus = XmGetFocusWidget(chooser->list);
    const XEvent *event = XtLastEventProcessed(XtDisplay(chooser->list));
    bool by_key = event && event->type == KeyPress;
    if (by_key && focus == chooser->place)
        return enter_named(chooser, entry_get(chooser->place).text, error);

    int *positions, count;
    XtVaGetValues(chooser->list, XmNselectedPositions, &positions, XmNselectedPositionCount, &count,
                  NULL);
    /* Return or a double click enters a folder. Only the button chooses the folder itself. */
    if (focus == chooser->list && count == 1 && chooser->items[positions[0] - 1].folder)
        return enter(chooser, chooser->items[positions[0] - 1].path, error);

    EntryText name = entry_get(chooser->entry);
    if (name.text[0]) {
        char *path = path_in(chooser->folder, name.text, error);
        bool ok = path && accept_path(chooser, path, error);
        free(path);
        return ok;
    }
    if (count > 0)
        return accept_selection(chooser, positions, (size_t)count, error);
    if (chooser->request.mode == CHOOSE_INPUTS)
        return accept_path(chooser, chooser->folder, error);
    return FAIL(error, "Choose a file, or type its name.");
}

static void on_select(Widget list, XtPointer context, XtPointer call) {
    (void)list;
    FileChooser *chooser = context;
    const FolderEntry *item = &chooser->items[((XmListCallbackStruct *)call)->item_position - 1];
    if (chooser->request.mode != CHOOSE_NEW_FILE)
        entry_set(chooser->entry, "");
    else if (!item->folder)
        entry_set(chooser->entry, item->name);
}

static void on_open_item(Widget list, XtPointer context, XtPointer call) {
    (void)list;
    /* Motif passes Return on to the main button by itself, but not a double click. */
    if (((XmListCallbackStruct *)call)->event->type != KeyPress)
        dialog_run(((FileChooser *)context)->dialog, accept, context);
}

static bool enter_parent(void *context, Error *error) {
    return enter_named(context, "..", error);
}

static void go_up(void *context) {
    dialog_run(((FileChooser *)context)->dialog, enter_parent, context);
}

static bool enter_examples(void *context, Error *error) {
    char *folder = examples_folder(error);
    if (folder)
        enter(context, folder, error);
    free(folder);
    return false;
}

static void release(void *state) {
    FileChooser *chooser = state;
    clear_items(chooser);
    free(chooser->items);
    free(chooser->folder);
    free(chooser->replaced);
}

static void add_browser(FileChooser *chooser, Widget body) {
    Widget bar = form_new(body, "place");
    Widget up = button_new(bar, "Up", go_up, chooser);
    form_pin(up, "rtb", 0);
    chooser->place = entry_new(bar, "", WIDTH / 2);
    form_pin(chooser->place, "ltb", 0);
    form_join(chooser->place, 'r', up, 6);

    bool several = chooser->request.mode == CHOOSE_INPUTS;
    Arg arguments[] = {{XmNvisibleItemCount, VISIBLE_ROWS},
                       {XmNselectionPolicy, several ? XmEXTENDED_SELECT : XmBROWSE_SELECT},
                       {XmNlistSizePolicy, XmCONSTANT},
                       {XmNwidth, skin_pixels(skin_of(body), WIDTH - 20)}};
    chooser->list = XmCreateScrolledList(body, (char *)"files", arguments, XtNumber(arguments));
    XtManageChild(chooser->list);
    XtAddCallback(chooser->list, XmNextendedSelectionCallback, on_select, chooser);
    XtAddCallback(chooser->list, XmNbrowseSelectionCallback, on_select, chooser);
    XtAddCallback(chooser->list, XmNdefaultActionCallback, on_open_item, chooser);
}

void file_chooser_show(Widget parent, FileRequest request) {
    Dialog *dialog = dialog_new(parent, request.title, WIDTH);
    FileChooser *chooser = widget_state(dialog_body(dialog), sizeof *chooser, release);
    *chooser = (FileChooser){.request = request, .dialog = dialog};
    utf8_clean(span_of(request.name), chooser->name.text, sizeof chooser->name.text);
    add_browser(chooser, dialog_body(dialog));
    chooser->entry = entry_new(field_new(dialog_body(dialog), "Name", 56), request.name, 200);
    field_fill(chooser->entry);
    if (request.mode == CHOOSE_INPUTS) {
        dialog_add_text(dialog, ROW_FAINT,
                        "Choose a file, several files (with Ctrl or Shift) or a folder. With "
                        "nothing chosen, the folder on show is opened.");
        dialog_add_button(dialog, "Examples", enter_examples, chooser);
    }
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, request.verb, accept, chooser);

    const char *const starts[] = {*request.folder ? *request.folder : ".", ".", "/"};
    Error error;
    for (size_t i = 0; i < COUNT_OF(starts) && !chooser->folder; i++)
        enter(chooser, starts[i], &error);
    if (chooser->folder)
        dialog_show(dialog, chooser->entry);
    else
        dialog_close(dialog);
}

static bool fill_entry(void *context, InputPaths paths, Error *error) {
    if (paths.count != 1)
        return FAIL(error, "Choose one file or one folder.");
    entry_set(context, paths.paths[0]);
    return true;
}

static void browse_for_entry(void *context) {
    const FileRequest *request = context;
    file_chooser_show(request->context, *request);
}

Widget file_entry_add(Dialog *dialog, const char *label, const char *path, FileRequest request) {
    Widget entry = dialog_add_entry(dialog, label, path, NULL);
    FileRequest *kept = widget_state(entry, sizeof *kept, NULL);
    *kept = request;
    kept->chosen = fill_entry;
    kept->context = entry;
    Widget button = button_new(XtParent(entry), "Browse…", browse_for_entry, kept);
    XtVaSetValues(button, XmNnavigationType, XmTAB_GROUP, NULL); /* so that it follows the entry */
    form_pin(button, "rtb", 0);
    XtVaSetValues(entry, XmNwidth, skin_pixels(skin_of(entry), 100),
                  NULL); /* the form stretches it */
    form_join(entry, 'r', button, 8);
    return entry;
}
