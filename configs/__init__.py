"""Books, personas, prompts, prices and the sample; installed as `baligh_configs`."""
