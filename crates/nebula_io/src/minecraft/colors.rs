//! A colour for each block, from the words in its name, so that later versions and mods get one too.

/// The first row that has a word of the name wins, so the particular comes before the general.
const COLORS: &[(&str, u32)] = &[
    ("water bubble_column", 0x22_5696),
    ("lava magma fire", 0xe0_6a18),
    ("cherry_leaves petals peony lilac allium", 0xe0_a8c4),
    ("spruce_leaves", 0x38_5c3c),
    ("birch_leaves", 0x6a_9048),
    ("leaves vine vines lily_pad cactus kelp seagrass dripleaf azalea", 0x42_7c30),
    ("dead dry litter hay wheat", 0xb0_9448),
    ("grass_path dirt_path", 0x94_7a44),
    ("grass fern sapling moss bamboo sugar_cane bush melon slime", 0x68_9c40),
    ("red_sand red_sandstone", 0xba_6428),
    ("soul", 0x50_3e32),
    ("red_nether nether_brick nether_bricks", 0x38_181c),
    ("ice", 0x94_b8f0),
    ("coal", 0x44_4446),
    ("iron_ore raw_iron", 0xa8_9080),
    ("light_blue", 0x48_acd8),
    ("light_gray", 0x90_908a),
    ("white snow quartz calcite bone iron daisy bluet valley cobweb", 0xec_eeee),
    ("orange pumpkin copper honey acacia resin", 0xc8_7038),
    ("magenta purpur", 0xb0_64ac),
    ("yellow gold dandelion sunflower sponge torch glowstone lantern", 0xec_c83c),
    ("lime emerald", 0x68_bc34),
    ("pink cherry", 0xe4_9cb0),
    ("gray", 0x44_484c),
    ("cyan prismarine warped diamond", 0x3c_9894),
    ("purple amethyst chorus mycelium", 0x80_54ac),
    ("blue lapis cornflower", 0x38_48a4),
    ("brown podzol mud", 0x64_482c),
    ("green mossy", 0x5c_7440),
    ("red redstone poppy rose tnt crimson netherrack wart mangrove", 0x98_3030),
    ("black obsidian blackstone sculk netherite", 0x20_1c26),
    ("deepslate bedrock basalt spawner anvil", 0x50_5054),
    ("end_stone", 0xdc_dea2),
    ("sand sandstone", 0xda_ce9e),
    ("dirt farmland", 0x84_6044),
    ("granite terracotta dripstone", 0x96_6854),
    ("diorite", 0xbe_bebe),
    ("clay", 0xa0_a6b2),
    ("gravel", 0x86_807c),
    ("tuff lichen", 0x6c_7068),
    ("stone cobblestone andesite furnace ore", 0x7e_7e7e),
    ("brick bricks", 0x96_6050),
    ("glass", 0xc4_dce4),
    ("birch pale", 0xc8_bc90),
    ("dark_oak spruce log wood", 0x5c_4428),
    ("oak jungle planks chest table bookshelf barrel ladder fence door rail", 0xa0_804c),
];

const UNKNOWN: u32 = 0x96_9086;

/// `words` is the name with an underscore in front.
pub(super) fn color(words: &str) -> [u8; 3] {
    let words = format!("{words}_");
    let row = COLORS
        .iter()
        .find(|(keys, _)| keys.split(' ').any(|key| words.contains(&format!("_{key}_"))));
    let [_, color @ ..] = row.map_or(UNKNOWN, |&(_, color)| color).to_be_bytes();
    color
}
