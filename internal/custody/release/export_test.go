package release

var MostNodesDrawn = &mostNodesDrawn
