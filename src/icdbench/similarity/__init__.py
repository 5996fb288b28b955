"""Jaro and Monge-Elkan similarity, and the merging of near-duplicate notes."""

from icdbench.similarity.scores import jaro, jaro_matrix, monge_elkan, monge_elkan_pairs

__all__ = ["jaro", "jaro_matrix", "monge_elkan", "monge_elkan_pairs"]
