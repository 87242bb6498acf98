-- Public names that stay behind `polya.`, since users want such words for their own variables.
return { data = true, family = true, load_plugin = true, plugins = true, version = true }
