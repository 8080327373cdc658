# Paths and input functions for rules/ltc.smk.

from facevoice.ltc.settings import FACE_CLUSTER


def get_ltc_settings(wildcards):
    return get_config(wildcards).ltc


def get_ltc_threads(wildcards):
    settings = get_ltc_settings(wildcards)
    return settings.devices * (settings.threads + settings.workers)


def get_face_clusters(wildcards):
    wanted = get_ltc_settings(wildcards).target == FACE_CLUSTER
    return [folder(f"{WORK}/data/{wildcards.variant}sweep")] if wanted else []
