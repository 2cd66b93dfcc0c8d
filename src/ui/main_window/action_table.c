/* The actions, in the order of the menus. */
#include "ui/main_window/main_window.h"

#include "base/memory.h"
#include "ui/action.h"
#include "ui/color_editor/editor.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/comparison.h"
#include "ui/controllers/files.h"
#include "ui/controllers/loader.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/recent_files.h"
#include "ui/controllers/stops.h"
#include "ui/controllers/talk.h"
#include "ui/controllers/views.h"
#include "ui/dialogs/dialogs.h"
#include "ui/panels/panels.h"
#include "ui/picture/focus.h"
#include "ui/picture/picture.h"
#include "ui/picture/select.h"
#include "views/table.h"

static MenuLabel menu_label(const char *text) {
    MenuLabel result = {""};
    text_append(result.text, sizeof result.text, "%s", text);
    return result;
}

static MenuLabel kind_label(size_t position) {
    return menu_label(view_kind_at(position)->title);
}

static MenuLabel scheme_label(size_t position) {
    return menu_label(scheme_builtin_name(position));
}

static const ActionList kinds = {view_kind_count, kind_label};
static const ActionList schemes = {scheme_builtin_count, scheme_label};
static const ActionList examples = {files_example_count, files_example_name};
static const ActionList recent = {recent_files_count, recent_files_label};

static bool is_playing(const App *app) {
    return app->sequencer.playing || playback_is_at_present(app);
}

static bool is_reversing(const App *app) {
    return app->sequencer.playing && app->sequencer.direction < 0;
}

static bool is_looping(const App *app) {
    return app->sequencer.loop;
}

static bool is_detached(const App *app) {
    return app_view(app)->detached;
}

static bool is_maximized(const App *app) {
    return app->maximized;
}

static bool shows_panel(const App *app) {
    return app->show_panel;
}

static bool shows_log(const App *app) {
    return app->show_log;
}

static bool draws_path(const App *app) {
    return app->settings->critical_path;
}

static void escape(App *app) {
    if (talk_is_full_screen(app))
        talk_toggle_full_screen(app);
    else if (app_is_busy(app))
        worker_cancel(app->worker);
    else
        app_select(app, 0, (Target){0});
}

enum { TRACE = ACTION_NEEDS_TRACE, GROUP = ACTION_STARTS_GROUP, KEY_ONLY = ACTION_KEY_ONLY };

#define WITH(function, value) .run_with = (function), .argument = (value)

/* clang-format off */
static const Action actions[] = {
    {MENU_FILE, "_Open…", "Ctrl+o", 0, files_ask_trace},
    {MENU_FILE, "Open recen_t", NULL, 0, .run_with = recent_files_open, .list = &recent},
    {MENU_FILE, "Open an e_xample", NULL, 0, .run_with = files_open_example, .list = &examples},
    {MENU_FILE, "_Read again", "Ctrl+r", TRACE, files_read_again},
    {MENU_FILE, "Rea_ding options…", "Ctrl+Shift+r", 0, reading_dialog_show},
    {MENU_FILE, "_Network and model…", "Ctrl+m", TRACE | GROUP, model_dialog_show},
    {MENU_FILE, "_Health report", "Ctrl+i", TRACE, health_dialog_show},
    {MENU_FILE, "_Compare…", "Ctrl+Shift+o", TRACE | GROUP, compare_dialog_show},
    {MENU_FILE, "Stop comparin_g", "Ctrl+Shift+w", TRACE, comparison_stop, .enabled = comparison_is_on},
    {MENU_FILE, "_Export…", "Ctrl+e", TRACE | GROUP, export_dialog_show},
    {MENU_FILE, "Save re_port…", "Ctrl+p", TRACE, answers_ask_save_report},
    {MENU_FILE, "_Load settings…", "Ctrl+l", GROUP, files_ask_load_settings},
    {MENU_FILE, "_Save settings…", "Ctrl+s", 0, files_ask_save_settings},
    {MENU_FILE, "_Quit", "Ctrl+q", GROUP, app_quit},

    {MENU_VIEW, "_Show", NULL, 0, .run_with = views_set_kind, .id = "show", .list = &kinds},
    {MENU_VIEW, "_Add a view", NULL, 0, .run_with = views_add, .list = &kinds},
    {MENU_VIEW, "Add a cop_y of this view", "Ctrl+n", 0, views_duplicate, .id = "duplicate"},
    {MENU_VIEW, "In its own _window", "Ctrl+d", TRACE, views_toggle_detached, .id = "detach",
     .checked = is_detached},
    {MENU_VIEW, "_Close this view", "Ctrl+w", 0, view_windows_close_current, .id = "close",
     .enabled = views_has_several},
    {MENU_VIEW, "_Next view", "v", 0, WITH(views_cycle, 1), .enabled = views_has_several},
    {MENU_VIEW, "Previous view", "Shift+v", KEY_ONLY, WITH(views_cycle, -1)},
    {MENU_VIEW, "Ma_ximise this view", "x", GROUP, views_toggle_maximized, .id = "maximize",
     .enabled = views_can_maximize, .checked = is_maximized},
    {MENU_VIEW, "Move it _back", "Ctrl+Left", 0, WITH(views_move_current, -1), .id = "earlier",
     .enabled = views_can_move_back},
    {MENU_VIEW, "Move it forwar_d", "Ctrl+Right", 0, WITH(views_move_current, 1), .id = "later",
     .enabled = views_can_move_on},
    {MENU_VIEW, "_Reset the dividers", NULL, 0, views_reset_dividers},
    {MENU_VIEW, "Zoom _in", "plus", TRACE | GROUP, WITH(pictures_zoom, 1)},
    {MENU_VIEW, "Zoom _out", "minus", TRACE, WITH(pictures_zoom, -1)},
    {MENU_VIEW, "_Fit", "0", TRACE, pictures_fit, .id = "fit"},
    {MENU_VIEW, "Pan left", "Shift+Left", TRACE | KEY_ONLY, WITH(pictures_pan_across, -1)},
    {MENU_VIEW, "Pan right", "Shift+Right", TRACE | KEY_ONLY, WITH(pictures_pan_across, 1)},
    {MENU_VIEW, "Pan up", "Shift+Up", TRACE | KEY_ONLY, WITH(pictures_pan_down, -1)},
    {MENU_VIEW, "Pan down", "Shift+Down", TRACE | KEY_ONLY, WITH(pictures_pan_down, 1)},
    {MENU_VIEW, "Side _panel", "F9", GROUP, views_toggle_panel, .checked = shows_panel},
    {MENU_VIEW, "_Event log", "e", 0, views_toggle_log, .checked = shows_log},
    {MENU_VIEW, "_Larger text", "Ctrl+plus", GROUP, WITH(views_resize_text, 1)},
    {MENU_VIEW, "S_maller text", "Ctrl+minus", 0, WITH(views_resize_text, -1)},
    {MENU_VIEW, "Normal _text", "Ctrl+0", 0, WITH(views_resize_text, 0)},

    {MENU_SELECT, "_Hottest channel", "h", TRACE, select_hottest},
    {MENU_SELECT, "_Go to node…", "g", TRACE, select_ask_node},
    {MENU_SELECT, "Next _node", "n", TRACE, WITH(select_next_node, 1)},
    {MENU_SELECT, "Previous node", "Shift+n", TRACE | KEY_ONLY, WITH(select_next_node, -1)},
    {MENU_SELECT, "Next _channel from here", "c", TRACE, WITH(select_next_channel, 1)},
    {MENU_SELECT, "Previous channel from here", "Shift+c", TRACE | KEY_ONLY,
     WITH(select_next_channel, -1)},
    {MENU_SELECT, "Follo_w the channel", "f", TRACE, select_onward, .id = "follow",
     .enabled = select_has_channel},
    {MENU_SELECT, "O_pposite direction", NULL, TRACE, focus_opposite, .id = "opposite",
     .enabled = focus_has_opposite},
    {MENU_SELECT, "Node where it s_tarts", NULL, TRACE, WITH(focus_end, -1), .id = "near-end",
     .enabled = focus_starts_at_node},
    {MENU_SELECT, "Node where it _ends", NULL, TRACE, WITH(focus_end, 1), .id = "far-end",
     .enabled = focus_ends_at_node},
    {MENU_SELECT, "N_othing, or cancel work", "Escape", 0, escape},
    {MENU_SELECT, "_Zoom in on it", NULL, TRACE | GROUP, focus_zoom, .id = "zoom-selection",
     .enabled = focus_can_zoom},
    {MENU_SELECT, "Go to the start of its f_light", NULL, TRACE, focus_flight, .id = "to-flight",
     .enabled = focus_has_message},
    {MENU_SELECT, "_Filter messages", "Ctrl+f", TRACE | GROUP, panel_focus_filter},
    {MENU_SELECT, "Only its _messages", NULL, TRACE, WITH(focus_filter, ONLY_SENT | ONLY_RECEIVED),
     .id = "only-its", .enabled = focus_can_filter},
    {MENU_SELECT, "Only those _it sends", NULL, TRACE, WITH(focus_filter, ONLY_SENT),
     .id = "only-sent", .enabled = focus_has_ranks},
    {MENU_SELECT, "Only those it _receives", NULL, TRACE, WITH(focus_filter, ONLY_RECEIVED),
     .id = "only-received", .enabled = focus_has_ranks},
    {MENU_SELECT, "_All messages", NULL, TRACE, focus_clear_filter, .id = "all-messages",
     .enabled = focus_is_filtered},

    {MENU_PLAY, "_Play or pause", "space", TRACE, WITH(playback_toggle, 1), .id = "play",
     .checked = is_playing},
    {MENU_PLAY, "Play in _reverse", "r", TRACE, WITH(playback_toggle, -1), .id = "reverse",
     .checked = is_reversing},
    {MENU_PLAY, "_Loop", "l", TRACE, playback_toggle_loop, .id = "loop", .checked = is_looping},
    {MENU_PLAY, "_Faster", "Up", TRACE | GROUP, WITH(playback_change_speed, 1), .id = "faster"},
    {MENU_PLAY, "_Slower", "Down", TRACE, WITH(playback_change_speed, -1), .id = "slower"},
    {MENU_PLAY, "Spee_d…", "s", TRACE, playback_ask_speed},
    {MENU_PLAY, "Averaging _window…", "w", TRACE, playback_ask_window},
    {MENU_PLAY, "Forward a little", "Right", TRACE | GROUP, WITH(playback_nudge, 1)},
    {MENU_PLAY, "Back a little", "Left", TRACE, WITH(playback_nudge, -1)},
    {MENU_PLAY, "_Next event", "period", TRACE, WITH(playback_step_event, 1), .id = "event"},
    {MENU_PLAY, "Pre_vious event", "comma", TRACE, WITH(playback_step_event, -1),
     .id = "event-back"},
    {MENU_PLAY, "Next _mark", "m", TRACE, WITH(playback_step_mark, 1)},
    {MENU_PLAY, "Previous mar_k", "Shift+m", TRACE, WITH(playback_step_mark, -1)},
    {MENU_PLAY, "Breakpoints…", "Ctrl+b", TRACE | GROUP, breakpoints_dialog_show},
    {MENU_PLAY, "Ne_xt hit", "k", TRACE, WITH(stops_go_to_next, 1), .enabled = stops_are_enabled},
    {MENU_PLAY, "Previo_us hit", "Shift+k", TRACE, WITH(stops_go_to_next, -1),
     .enabled = stops_are_enabled},
    {MENU_PLAY, "To the st_art", "Home", TRACE | GROUP, WITH(playback_to_end, -1), .id = "start"},
    {MENU_PLAY, "To the _end, or the present", "End", TRACE, WITH(playback_to_end, 1), .id = "end"},
    {MENU_PLAY, "To a _busy moment", "b", TRACE, playback_to_busiest},
    {MENU_PLAY, "Go to _time…", "t", TRACE, playback_ask_time},
    {MENU_PLAY, "Range beg_ins here", "i", TRACE | GROUP, WITH(playback_cut_range, -1)},
    {MENU_PLAY, "Range ends _here", "o", TRACE, WITH(playback_cut_range, 1)},
    {MENU_PLAY, "Wh_ole trace", "a", TRACE, playback_whole_range},

    {MENU_PRESENT, "_Begin the talk", "F5", 0, talk_begin},
    {MENU_PRESENT, "_Full screen", "F11", 0, talk_toggle_full_screen, .checked = talk_is_full_screen},
    {MENU_PRESENT, "_Next scene", "Next", GROUP, WITH(talk_step, 1)},
    {MENU_PRESENT, "_Previous scene", "Prior", 0, WITH(talk_step, -1)},
    {MENU_PRESENT, "_Add a scene…", "Ctrl+t", TRACE, new_scene_dialog_show},
    {MENU_PRESENT, "_Update this scene", "Ctrl+u", TRACE, talk_update_shown,
     .enabled = talk_shows_scene},
    {MENU_PRESENT, "_Scenes…", "F6", 0, scenes_dialog_show},
    {MENU_PRESENT, "Next _round", "j", TRACE | GROUP, WITH(talk_step_round, 1),
     .enabled = talk_can_step_round},
    {MENU_PRESENT, "Pre_vious round", "Shift+j", TRACE, WITH(talk_step_round, -1),
     .enabled = talk_can_step_round},
    {MENU_PRESENT, "_Who waits for whom", "Shift+d", TRACE | GROUP, views_toggle_waits,
     .checked = views_show_waits},

    {MENU_ANALYSE, "_Findings", "1", TRACE, WITH(answers_toggle, ANSWER_FINDINGS)},
    {MENU_ANALYSE, "Hottest _channels", "2", TRACE | GROUP, WITH(answers_toggle, ANSWER_CHANNELS)},
    {MENU_ANALYSE, "_Pairs that talk most", "3", TRACE, WITH(answers_toggle, ANSWER_PAIRS)},
    {MENU_ANALYSE, "_Nodes that wait longest", "4", TRACE, WITH(answers_toggle, ANSWER_NODES)},
    {MENU_ANALYSE, "_Load on the network", "5", TRACE, WITH(answers_toggle, ANSWER_DIMENSIONS)},
    {MENU_ANALYSE, "Worst _moments", "6", TRACE, WITH(answers_toggle, ANSWER_MOMENTS)},
    {MENU_ANALYSE, "Profile of _regions", "7", TRACE | GROUP, WITH(answers_toggle, ANSWER_PROFILE)},
    {MENU_ANALYSE, "_Waits and their causes", "8", TRACE, WITH(answers_toggle, ANSWER_WAITS)},
    {MENU_ANALYSE, "Cr_itical path", "9", TRACE, WITH(answers_toggle, ANSWER_PATH)},
    {MENU_ANALYSE, "_Blocked at the end", "d", TRACE, WITH(answers_toggle, ANSWER_BLOCKED)},
    {MENU_ANALYSE, "Pr_edict, or find a better placement…", "Ctrl+Shift+p", TRACE | GROUP,
     predict_dialog_show},
    {MENU_ANALYSE, "_Save placement…", NULL, TRACE, placement_dialog_show,
     .enabled = comparison_has_placement},
    {MENU_ANALYSE, "Show or hide the _answers", "F8", GROUP, answers_toggle_panel, .id = "answers"},
    {MENU_ANALYSE, "_Draw the critical path", "p", TRACE, answers_toggle_path,
     .checked = draws_path},
    {MENU_ANALYSE, "Cut to the _zoomed range, or undo that", "z", TRACE, loader_toggle_cut,
     .enabled = loader_can_cut},

    {MENU_COLORS, "_Edit colours…", "Ctrl+k", 0, color_editor_show},
    {MENU_COLORS, "_Scheme", NULL, 0, .run_with = files_use_builtin_colors, .list = &schemes},
    {MENU_COLORS, "_Load colours…", NULL, GROUP, files_ask_load_colors},
    {MENU_COLORS, "Sa_ve colours…", NULL, 0, files_ask_save_colors},

    {MENU_HELP, "_Keys and pointer", "F1", 0, keys_dialog_show},
    {MENU_HELP, "_Views, parameters and filters", "F2", 0, glossary_dialog_show},
    {MENU_HELP, "_About Seecube", NULL, GROUP, about_dialog_show},
};
/* clang-format on */

void action_table_install(App *app) {
    app->actions = actions;
    app->action_count = COUNT_OF(actions);
}
