//! Programs from many fields, which mix loops, types and idioms.

mod bargaining_game;
mod battery_charger;
mod call_centre;
mod cam_profile;
mod chess_ratings;
mod crop_grid;
mod glacier_melt;
mod heat_engine;
mod ladder_filter;
mod lens_stack;
mod photo_pipeline;
mod river_network;
mod running_track;
mod tax_brackets;
