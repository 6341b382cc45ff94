"""scikit-learn's protocol for estimators, without importing it."""

from dataclasses import dataclass, fields
from typing import Any, Self

from ecokern._errors import InputError, import_extra


@dataclass(eq=False)
class Estimator:
    """The fields of a subclass are its parameters. What `fit` learns ends in an underscore."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        if unknown := set(parameters) - set(self.get_params()):
            raise InputError(f"{type(self).__name__} has no parameter '{min(unknown)}'")
        vars(self).update(parameters)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        utils, is_classifier = import_extra("sklearn.utils", "sklearn"), hasattr(self, "predict")
        return utils.Tags(
            estimator_type="classifier" if is_classifier else None,
            target_tags=utils.TargetTags(required=is_classifier),
            classifier_tags=utils.ClassifierTags() if is_classifier else None,
            transformer_tags=None if is_classifier else utils.TransformerTags(),
            input_tags=utils.InputTags(two_d_array=False, three_d_array=True),
        )

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise InputError(f"this {type(self).__name__} is not fitted yet: call fit first")
