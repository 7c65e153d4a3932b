"""Retrieval-augmented answers with LlamaIndex: a photo finds its product, and a question that one's facts."""

from pathlib import Path
from typing import Any

from llama_index.core import PromptTemplate, QueryBundle, VectorStoreIndex
from llama_index.core.embeddings import MultiModalEmbedding
from llama_index.core.indices import MultiModalVectorStoreIndex
from llama_index.core.schema import ImageNode, TextNode
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters, VectorStoreQuery

from akgp.backbones.config import PromptingConfig
from akgp.backbones.prompt import instructed
from akgp.datasets.example import Task
from akgp.encoders.config import FeatureConfig
from akgp.encoders.hub import resolve
from perf.peers.encoders import Encoder
from perf.peers.generation import Prompt, generate
from perf.shop import Shop

TEXTS_AT_ONCE = 64
WHOLE_LISTS = 2048  # the most that LlamaIndex hands an embedding in one call


class Encoders(MultiModalEmbedding):
    """The same two encoders as ours, through transformers."""

    pictures: Any
    sentences: Any
    pictures_at_once: int

    def _get_image_embeddings(self, img_file_paths: list[Any]) -> list[list[float]]:
        return self.pictures(img_file_paths, self.pictures_at_once).tolist()

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return self.sentences(texts, TEXTS_AT_ONCE).tolist()

    def _get_image_embedding(self, img_file_path: Any) -> list[float]:
        return self._get_image_embeddings([img_file_path])[0]

    def _get_text_embedding(self, text: str) -> list[float]:
        return self._get_text_embeddings([text])[0]

    def _get_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)

    async def _aget_image_embedding(self, img_file_path: Any) -> list[float]:
        return self._get_image_embedding(img_file_path)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)


def answers(
    shop: Shop, features: FeatureConfig, backbone: str, pictures_at_once: int, size: int
) -> list[str]:
    """With our template and number of facts. Each photo is encoded once, and every model gets batches."""
    encoders = Encoders(
        pictures=Encoder("pictures", resolve(features.vision).folder),
        sentences=Encoder("sentences", resolve(features.text).folder),
        pictures_at_once=pictures_at_once,
        embed_batch_size=WHOLE_LISTS,
    )
    shown = _recognised(shop, encoders)
    nodes = [
        TextNode(
            text=f"{column}: {value}", metadata={"sku": product.sku}, excluded_embed_metadata_keys=["sku"]
        )
        for product in shop.products
        for column, value in product.facts.items()
        if column != "name"  # the template gives it, so it would waste a place among the facts
    ]
    index, config, prompts = VectorStoreIndex(nodes, embed_model=encoders), PromptingConfig(), []
    names, template = {p.sku: p.name for p in shop.products}, PromptTemplate(config.template)
    vectors = encoders.get_text_embedding_batch([example.text for example in shop.examples])
    for example, vector in zip(shop.examples, vectors, strict=True):
        sku = shown[example.pictures[0]]
        own = MetadataFilters(filters=[MetadataFilter(key="sku", value=sku)])
        retriever = index.as_retriever(similarity_top_k=config.facts, filters=own)
        facts = "\n".join(
            found.text for found in retriever.retrieve(QueryBundle(example.text, embedding=vector))
        )
        question = instructed(example.query, Task.ANSWER, ()).text
        text = template.format(entity=names[sku], facts=facts, question=question)
        prompts.append(Prompt(Path(example.pictures[0]), text))
    return generate(resolve(backbone).folder, prompts, size)


def _recognised(shop: Shop, encoders: Encoders) -> dict[str, str]:
    """For each photo that is asked about, the product with the nearest photo."""
    skus = {str(photo): product.sku for product in shop.products for photo in product.photos}
    index = MultiModalVectorStoreIndex([], embed_model=encoders, image_embed_model=encoders)
    # The constructor would skip a node that has no text.
    index.insert_nodes([ImageNode(id_=photo, image_path=photo) for photo in skus])
    photos = sorted({example.pictures[0] for example in shop.examples})
    # Its retriever would encode the photos one at a time, so the store is asked directly.
    nearest = (
        index.image_vector_store.query(VectorStoreQuery(vector, similarity_top_k=1)).ids or []
        for vector in encoders.get_image_embedding_batch(list(photos))
    )
    return {photo: skus[ids[0]] for photo, ids in zip(photos, nearest, strict=True)}
